// No call leaves while an earlier one that it must follow still holds it back.

const BRIEFLY_MS = 3_000;

export function lanesOf({ route }) {
  const uses = route.lane === undefined ? [] : [{ name: route.lane }];
  for (const use of route.moreLanes ?? []) {
    if (!uses.some(({ name }) => name === use.name)) uses.push(use);
  }
  return uses.map(({ name, shared, everyIdentity, holds }) => ({
    name: everyIdentity ? name : `${route.identity} ${name}`,
    shared,
    holds,
  }));
}

/** The other open calls that have a lane in common with this one, which `counts` can narrow. */
export function laneMates(call, { open }, counts = (_mine, _theirs, _other) => true) {
  if (call.lanes.length === 0) return [];
  const meets = (other) =>
    call.lanes.some((mine) =>
      other.lanes.some((it) => mine.name === it.name && counts(mine, it, other)),
    );
  return [...open.values()].filter((other) => other !== call && meets(other));
}

export const briefEndOf = (call) => call.submittedAtMs + BRIEFLY_MS;

export function judgeLanes({ clock, fault, waits }) {
  /** Whether a call may have stopped holding a lane, by the rule that it holds it under. */
  const mayBePassed = (call, holds) =>
    holds === "briefly"
      ? call.waitsLong || clock.nowMs + 1 >= briefEndOf(call)
      : holds === "unless_paused" && call.wasParked;

  /** A wait that is known now lets later calls by for good, even if it then ends early. */
  function noteLongWaits(process) {
    for (const call of process.open.values()) {
      if (call.attempt || !call.lanes.some(({ holds }) => holds)) continue;
      const ahead = [call, ...laneMates(call, process)];
      call.waitsLong ||= waits.mayPause(ahead, briefEndOf(call) - clock.nowMs);
      call.wasParked ||= ahead.some(waits.mayBeParked);
    }
  }

  return {
    stepping: noteLongWaits,
    sent({ call }, process) {
      const conflicts = (mine, theirs, other) =>
        (!mine.shared || !theirs.shared) &&
        !(other.ticket < call.ticket
          ? mayBePassed(other, theirs.holds)
          : mayBePassed(call, mine.holds));
      for (const other of laneMates(call, process, conflicts)) {
        const isOutOfLine = other.leftLanes || call.leftLanes;
        if (isOutOfLine && [call, other].some(({ lanes }) => lanes.some(({ holds }) => holds)))
          continue;
        if (other.attempt) fault(`${call.ticket} left while ${other.ticket} was out`);
        else if (other.ticket < call.ticket && !isOutOfLine)
          fault(`${call.ticket} overtook ${other.ticket}`);
      }
    },
  };
}
