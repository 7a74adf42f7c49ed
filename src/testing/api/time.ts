import { isTime, timestampText } from "../../helpers/timestamp.ts";
import { isFields } from "./fields.ts";

/** The real time is read finely, to judge a limiter by. A mocked `Date` is followed instead. */
export function currentMs(): number {
  // Test runners mock `Date` in several ways, and not all of them mock `performance` too.
  const isReal = Function.prototype.toString.call(Date.now).includes("[native code]");
  return isReal ? performance.timeOrigin + performance.now() : Date.now();
}

/** What a test gave, with each `Date` or Temporal instant in it as ISO 8601 text, and each bigint as digits. */
export function asJson<Value>(value: Value, name = "timestamp"): Value {
  if (isTime(value)) return timestampText(name, value) as Value;
  if (typeof value === "bigint") return String(value) as Value;
  if (Array.isArray(value)) return value.map((item) => asJson(item, name)) as Value;
  if (!isFields(value)) return value;
  const fields = Object.entries(value).map(([key, item]) => [key, asJson(item, key)]);
  return Object.fromEntries(fields) as Value;
}
