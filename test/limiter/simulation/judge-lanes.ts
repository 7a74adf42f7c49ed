// No call leaves while an earlier one that it must follow is still open.

export function lanesOf({ route }) {
  const uses = route.lane === undefined ? [] : [{ name: route.lane }];
  for (const use of route.moreLanes ?? []) {
    if (!uses.some(({ name }) => name === use.name)) uses.push(use);
  }
  return uses.map(({ name, shared, everyIdentity }) => ({
    name: everyIdentity ? name : `${route.identity} ${name}`,
    shared,
  }));
}

/** The other open calls that have a lane in common with this one, which `counts` can narrow. */
export function laneMates(call, { open }, counts = (_mine, _theirs) => true) {
  const meets = (mine, theirs) => mine.name === theirs.name && counts(mine, theirs);
  if (call.lanes.length === 0) return [];
  return [...open.values()].filter(
    (other) =>
      other !== call && call.lanes.some((mine) => other.lanes.some((it) => meets(mine, it))),
  );
}

export function judgeLanes({ fault }) {
  return {
    sent({ call }, process) {
      for (const other of laneMates(call, process, (a, b) => !a.shared || !b.shared)) {
        if (other.attempt) fault(`${call.ticket} left while ${other.ticket} was out`);
        else if (other.ticket < call.ticket && !other.leftLanes && !call.leftLanes)
          fault(`${call.ticket} overtook ${other.ticket}`);
      }
    },
  };
}
