import type { ModelMessage } from "ai";

const MARK = { providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } };
/** A request may have four marks, and one follows the end of the conversation. */
const MARKS_IN_PROMPT = 3;

export interface Section {
  text: string;
  isMarked: boolean;
}

/**
 * A later request can reuse only what ends at a mark. Prompts part ways between sections, and the longest
 * sections are the ones worth keeping. The last is left to the mark at the end.
 */
export function sectionsOf(prompt: string): Section[] {
  const sections = prompt.split(/(?<=\n\n)(?=## )/).map((text) => ({ text, isMarked: false }));
  const byLength = sections.slice(0, -1).sort((a, b) => b.text.length - a.text.length);
  for (const section of byLength.slice(0, MARKS_IN_PROMPT)) section.isMarked = true;
  return sections;
}

/** For Anthropic, which caches nothing unasked: the prompt for other orders, and all of it for the next turn. */
export const markedForCache = (messages: ModelMessage[]): ModelMessage[] =>
  messages
    .map(inSections)
    .map((message, at) => (at === messages.length - 1 ? { ...message, ...MARK } : message));

function inSections(message: ModelMessage): ModelMessage {
  if (message.role !== "user" || typeof message.content !== "string") return message;
  const sections = sectionsOf(message.content);
  return {
    ...message,
    content: sections.map(({ text, isMarked }) => ({ type: "text", text, ...(isMarked && MARK) })),
  };
}
