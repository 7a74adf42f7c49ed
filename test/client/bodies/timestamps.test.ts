import { ArgumentError, snowflakeAt } from "routecord";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { failure, reply, scripted } from "../scripted-server.ts";

const instant = Temporal.Instant.from("2026-03-29T01:30:00.25Z");
const zoned = instant.toZonedDateTimeISO("Asia/Kathmandu");
const date = new Date(instant.epochMilliseconds);

/** Each place that takes a timestamp: how to call it, and where the request has the text. */
const inQuery = ({ url }) => new URLSearchParams(url.split("?")[1]).get("before");
const PLACES = {
  "a body": [
    (discord, time) => discord.members.update("1", "2", { communication_disabled_until: time }),
    ({ json }) => json.communication_disabled_until,
  ],
  "a body with a file": [
    (discord, timestamp) =>
      discord.messages.create("1", { embeds: [{ timestamp }], files: [new File([], "a")] }),
    ({ bytes }) => /"timestamp":"(.*?)"/.exec(bytes)[1],
  ],
  "a query": [(discord, before) => discord.pins.list("1", { before }), inQuery],
  searchParams: [
    (discord, before) => discord.pins.list("1", { searchParams: { before } }),
    inQuery,
  ],
  "the bound of all pins": [
    (discord, before) => Array.fromAsync(discord.pins.list.all("1", { before })),
    inQuery,
  ],
  "the bound of all archived threads": [
    (discord, before) => Array.fromAsync(discord.threads.listPublicArchived.all("1", { before })),
    inQuery,
  ],
};

const start = () => scripted([reply(200, { items: [], threads: [], has_more: false })]);

describe.each(Object.entries(PLACES))("in %s", (_, [call, textOf]) => {
  test.each([
    ["a Date", date, /^2026-03-29T01:30:00\.250Z$/],
    ["an Instant", instant, /^2026-03-29T01:30:00\.250*Z$/],
    ["a ZonedDateTime", zoned, /^2026-03-29T01:30:00\.250*Z$/],
    ["a ZonedDateTime in UTC", zoned.withTimeZone("UTC"), /^2026-03-29T01:30:00\.250*Z$/],
    ["an Instant with nanoseconds", instant.add({ nanoseconds: 1999 }), /:00\.250001Z$/],
  ])("%s is sent as that instant", async (_, time, text) => {
    const { discord, seen } = await start();
    await call(discord, time);
    expect(textOf(seen[0])).toMatch(text);
  });

  test.each([
    [zoned.toPlainDateTime(), "PlainDateTime, which has no time zone"],
    [zoned.toPlainDate(), "PlainDate, which has no time zone"],
    [zoned.toPlainTime(), "PlainTime, which is not an instant"],
    [zoned.toPlainDate().toPlainYearMonth(), "PlainYearMonth, which is not an instant"],
    [zoned.toPlainDate().toPlainMonthDay(), "PlainMonthDay, which is not an instant"],
    [Temporal.Duration.from({ minutes: 10 }), "Duration, which is not an instant"],
    [new Date(Number.NaN), "is an invalid date"],
  ])("%s is refused", async (time, cause) => {
    const { discord, seen } = await start();
    const error = await failure(call(discord, time));
    expect(error).toBeInstanceOf(ArgumentError);
    expect(error.message).toContain(cause);
    expect(seen).toEqual([]);
  });
});

test("text that reads like a Temporal value stays as it is", async () => {
  const { discord, seen } = await start();
  const embeds = [{ title: zoned.toString(), description: "PT10M" }];
  await discord.messages.update("1", "2", { embeds });
  expect(seen[0].json).toEqual({ embeds });
});

test.each([date, instant, zoned])("%s is refused where an id belongs", async (time) => {
  const { discord, seen } = await start();
  const all = Array.fromAsync(discord.messages.list.all("1", { after: time }));
  await expect(all).rejects.toThrow("snowflakeAt");
  await expect(discord.messages.get("1", time)).rejects.toThrow(ArgumentError);
  expect(seen).toEqual([]);
});

test.each([date, instant, zoned, date.getTime(), date.toISOString()])(
  "snowflakeAt takes %s",
  (time) => expect(snowflakeAt(time)).toBe(String((1774747800250n - 1420070400000n) << 22n)),
);

test.each(["T", "t", " "])("a time with %j and no zone is UTC, wherever the bot runs", (gap) => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(new Date(0).getHours()).toBe(9);
  expect(snowflakeAt(`2026-01-01${gap}10:00:00`)).toBe(snowflakeAt(Date.UTC(2026, 0, 1, 10)));
});

test.each([
  [date.getTime() / 1000, "is in seconds"],
  [date.getTime() * 1000, "microseconds"],
  [instant.epochNanoseconds, "nanoseconds"],
  [Number(instant.epochNanoseconds), "nanoseconds"],
  [zoned.toPlainDateTime(), "has no time zone"],
  [undefined, "must be a Date"],
])("snowflakeAt refuses %s", (time, cause) => {
  expect(() => snowflakeAt(time)).toThrow(ArgumentError);
  expect(() => snowflakeAt(time)).toThrow(cause);
});

test.each([0, new Date(0), Date.UTC(2010, 0)])("snowflakeAt(%s) precedes every id", (time) => {
  expect(snowflakeAt(time)).toBe("0");
});
