/**
 * A pairing heap whose links live in its items: an empty one is `undefined`, so a million short
 * queues cost no arrays, and any item is removed by handle. An item is in one heap at a time, and
 * its order must not change while it is.
 */
export class HeapItem {
  child: this | undefined = undefined;
  next: this | undefined = undefined;
  /** The left sibling, or the parent of a first child. */
  previous: this | undefined = undefined;
}

type Before<Item> = (a: Item, b: Item) => boolean;

/** Returns the new top. */
export function insert<Item extends HeapItem>(
  top: Item | undefined,
  item: Item,
  before: Before<Item>,
): Item {
  if (!top) return item;
  const itemFirst = before(item, top);
  const parent = itemFirst ? item : top;
  const child = itemFirst ? top : item;
  child.next = parent.child;
  if (child.next) child.next.previous = child;
  child.previous = parent;
  parent.child = child;
  return parent;
}

/** Returns the new top. */
export function remove<Item extends HeapItem>(
  top: Item | undefined,
  item: Item,
  before: Before<Item>,
): Item | undefined {
  const { previous, next } = item;
  if (previous?.child === item) previous.child = next;
  else if (previous) previous.next = next;
  if (next) next.previous = previous;
  const children = mergeSiblings(item.child, before);
  item.child = item.next = item.previous = undefined;
  if (item === top) return children;
  return children ? insert(top, children, before) : top;
}

/** Pairs them left to right, then folds the pairs right to left, which keeps the heap shallow. */
function mergeSiblings<Item extends HeapItem>(
  first: Item | undefined,
  before: Before<Item>,
): Item | undefined {
  let pairs: Item | undefined;
  while (first) {
    const second: Item | undefined = first.next;
    const rest: Item | undefined = second?.next;
    first.next = first.previous = undefined;
    if (second) second.next = second.previous = undefined;
    const pair = insert(second, first, before);
    pair.next = pairs;
    pairs = pair;
    first = rest;
  }
  let top: Item | undefined;
  while (pairs) {
    const pair: Item = pairs;
    pairs = pair.next;
    pair.next = undefined;
    top = insert(top, pair, before);
  }
  return top;
}
