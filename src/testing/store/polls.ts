// resources/poll, and "Poll Result Embed Fields" in resources/message
import { MESSAGE } from "../api/constants.ts";
import { fieldsOf, objectsOf, present, type Fields } from "../api/fields.ts";
import { postNotice } from "./notices.ts";
import type { Row, Store } from "./store.ts";

const HOUR_MS = 3_600_000;

export function openPoll(sent: Fields, nowMs: number): Fields {
  return {
    ...sent,
    answers: objectsOf(sent.answers).map((answer, n) => ({ ...answer, answer_id: n + 1 })),
    expiry: new Date(nowMs + (Number(sent.duration) || 24) * HOUR_MS).toISOString(),
    results: { is_finalized: false },
  };
}

export function hasEnded({ poll }: Fields): boolean {
  return fieldsOf(fieldsOf(poll).results).is_finalized === true;
}

/** The poll with its votes counted. An answer that has none is left out of the results. */
export function counted({ ids: [id], value }: Row, store: Store): Fields {
  const poll = fieldsOf(value.poll);
  const counts = objectsOf(poll.answers)
    .map(({ answer_id }) => ({
      id: answer_id,
      count: store.count("vote", `${id} ${Number(answer_id)}`),
      me_voted: false,
    }))
    .filter(({ count }) => count > 0);
  // A seeded poll may bring results of its own.
  if (counts.length === 0) return poll;
  return { ...poll, results: { is_finalized: hasEnded(value), answer_counts: counts } };
}

/** Ends a poll, by default at its expiry, and announces the result. */
export function endPoll(message: Row, store: Store, expiry?: string): Row {
  const poll = counted(message, store);
  const results = { ...fieldsOf(poll.results), is_finalized: true };
  const ended = store.update(message, {
    poll: { ...poll, expiry: expiry ?? poll.expiry, results },
  });

  const counts = objectsOf(fieldsOf(poll.results).answer_counts);
  const most = Math.max(0, ...counts.map(({ count }) => Number(count)));
  const leaders = counts.filter(({ count }) => count === most);
  const victor = objectsOf(poll.answers).find(
    ({ answer_id }) => leaders.length === 1 && answer_id === leaders[0]!.id,
  );
  const { text, emoji } = fieldsOf(victor?.poll_media);
  const facts = present({
    poll_question_text: fieldsOf(poll.question).text,
    victor_answer_votes: most,
    total_votes: counts.reduce((sum, { count }) => sum + Number(count), 0),
    victor_answer_id: victor?.answer_id,
    victor_answer_text: text,
    victor_answer_emoji_id: fieldsOf(emoji).id,
    victor_answer_emoji_name: fieldsOf(emoji).name,
  });
  const fields = Object.entries(facts).map(([name, fact]) => ({ name, value: String(fact) }));
  const { author } = message.value;
  postNotice(store, MESSAGE.pollResult, message, {
    author,
    mentions: [author],
    embeds: [{ type: "poll_result", fields }],
  });
  return ended;
}
