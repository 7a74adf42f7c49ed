// resources/poll
import { fieldsOf, lengthOf, objectsOf, type Fields } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import { hasEnded } from "../store/polls.ts";
import type { Row } from "../store/store.ts";
import { badLength, required, type Check, type Checks, type Problem } from "./problems.ts";

/** `old` is the message that `sent` edits. */
export function* checkPoll(sent: Fields, old: Row | undefined): Iterable<Problem> {
  if (
    old?.value.poll &&
    Object.keys(sent).some((name) => name !== "flags" && name !== "allowed_mentions")
  )
    refuse(400, 520003, "Cannot edit a poll message");
  if (!sent.poll) return;
  const { question, answers } = fieldsOf(sent.poll);
  if (!fieldsOf(question).text) yield required(["poll", "question", "text"]);
  for (const [position, { poll_media }] of objectsOf(answers).entries()) {
    const { text } = fieldsOf(poll_media);
    const path = ["poll", "answers", position, "poll_media", "text"];
    if (!text) yield required(path);
    if (lengthOf(text) > 55) yield badLength(path, 0, 55);
  }
}

const checkEnd: Check = ({ store, params }) => {
  const message = store.find("message", [params.message_id!]);
  if (!message) return;
  const { poll, author } = message.value;
  if (!poll && !message.madeUp) refuse(400, 520006, "Cannot expire a non-poll message");
  if (hasEnded(message.value)) refuse(400, 520001, "Poll expired");
  if (fieldsOf(author).id !== store.botId)
    refuse(403, 50005, "Cannot edit a message authored by another user");
};

export const POLL_RULES: Checks = { "POST /channels/{}/polls/{}/expire": checkEnd };
