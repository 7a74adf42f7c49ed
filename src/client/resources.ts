import type { BaseClient, Rest } from "./create-client.ts";
import type { Endpoint } from "../routing/endpoint.ts";
import type { CallOptions } from "./options.ts";

type Params = readonly (string | number)[];

/** Sends one endpoint's request through the limiter. */
export type Call = <Result>(
  params: Params,
  body: unknown,
  options?: CallOptions,
) => Promise<Result>;

/** Walks one endpoint's pages. */
export type Pages = <Item>(params: Params, options?: CallOptions) => AsyncGenerator<Item>;

/** A generated function before it belongs to a client: plain data that imports nothing. */
interface Definition extends Endpoint {
  readonly bind: (call: Call) => object;
  readonly all?: (pages: Pages) => object;
}

/** One resource's functions, by verb. */
export type Definitions = Readonly<Record<string, Definition>>;

type Bound<Binder> = Binder extends (sender: never) => infer Function ? Function : never;

/** A table's functions as a client has them. Mapping by key keeps their docs and definitions. */
export type Resource<Table extends Definitions> = {
  readonly [Verb in keyof Table]: Bound<Table[Verb]["bind"]> & {
    readonly [Key in keyof Table[Verb] as Key & ("route" | "all")]: Key extends "all"
      ? Bound<Table[Verb][Key]>
      : Table[Verb][Key];
  };
};

/** Bodies extend this, so that options in a body's place do not compile. */
export interface NoCallOptions extends Partial<Record<keyof CallOptions, undefined>> {}

/** A body of any type but call options alone. Pass such a body as `unknown` to send it anyway. */
export type NotOptions<Body> = Body &
  ([keyof Body] extends [never] ? unknown : keyof Body extends keyof CallOptions ? never : unknown);

/** Makes a client. Each resource is bound at its first use, so that a client costs little. */
export function assemble<Client extends BaseClient>(
  connection: Rest,
  tables: Readonly<Record<string, Definitions>>,
): Client {
  const client = { ...connection.base };
  for (const [name, table] of Object.entries(tables)) {
    let resource: object | undefined;
    Object.defineProperty(client, name, {
      enumerable: true,
      configurable: true,
      get: () => (resource ??= bindResource(connection, table)),
    });
  }
  return client as Client;
}

function bindResource({ call, pages }: Rest, table: Definitions): object {
  const resource: Record<string, object> = {};
  for (const [verb, endpoint] of Object.entries(table)) {
    resource[verb] = Object.assign(
      endpoint.bind((params, body, options) => call(endpoint, params, body, options)),
      { route: endpoint.route },
      endpoint.all && { all: endpoint.all((params, options) => pages(endpoint, params, options)) },
    );
  }
  return resource;
}
