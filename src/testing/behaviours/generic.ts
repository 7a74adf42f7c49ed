// The behaviours that are the same for every kind of resource.
import { empty, json, type Answer } from "../api/answer.ts";
import type { Fields } from "../api/fields.ts";
import type { Context } from "../store/context.ts";
import { idsIn } from "../store/resources.ts";
import { after, sortable, type Kind, type Range, type Row } from "../store/store.ts";
import { sampleResult } from "./sample-answers.ts";

export type Behaviour = (context: Context) => Answer;

/** By method and path, with parameter names blanked. */
export type Behaviours = Record<string, Behaviour>;

/** The row that the path names. */
export function rowOf({ store, params, callerId }: Context, kind: Kind, guess?: Fields): Row {
  return store.named(kind, idsIn({ user_id: callerId, ...params }, kind, store), guess);
}

/** The row where the route has a result, and a 204 where it has none. */
export function show({ store, route }: Context, row: Row, status = 200): Answer {
  return route.operation.result ? json(store.view(row), status) : empty();
}

/** Answers with a type of the route's own, which holds some of these fields. */
export function reshape({ world, route, call }: Context, value: unknown): Answer {
  return json(sampleResult(world, route, call, value));
}

export function views({ store }: Context, rows: Row[]): Fields[] {
  return rows.map((row) => store.view(row));
}

export function read(kind: Kind): Behaviour {
  return (context) => show(context, rowOf(context, kind));
}

export function update(kind: Kind): Behaviour {
  return (context) => show(context, context.store.update(rowOf(context, kind), context.body));
}

export function remove(kind: Kind): Behaviour {
  return (context) => {
    const row = rowOf(context, kind);
    const answer = show(context, row);
    context.store.delete(kind, row.ids);
    return answer;
  };
}

/** The rows of the list that a parameter of the path names. `limit` is the route's default. */
export function list(kind: Kind, param: string, limit = Infinity): Behaviour {
  return (context) => json(views(context, page(context, kind, context.params[param]!, limit)));
}

/** One page in rising order of id. `before` wins over `after`. */
export function page(context: Context, kind: Kind, name: string, limit: number): Row[] {
  const query = context.call.query as { before?: string; after?: string };
  const count = limitOf(context, limit);
  const range: Range =
    query.before === undefined
      ? { from: after(query.after ?? "0"), count }
      : { below: sortable(query.before), count };
  const rows = context.store.list(kind, name, range);
  return range.below === undefined ? rows : rows.reverse();
}

export function limitOf({ call }: Context, fallback: number): number {
  return Number(call.query.limit ?? fallback);
}

/** Cuts a page from rows that were read with one to spare, which tells whether more follow. */
export function withMore(rows: Row[], count: number): { rows: Row[]; has_more: boolean } {
  return { rows: rows.slice(0, count), has_more: rows.length > count };
}
