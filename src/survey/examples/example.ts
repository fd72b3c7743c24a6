/** One statement of an example, as a document gives it. */
export interface Statement {
  /** Where it starts, and where its documented result ends. */
  line: number;
  endLine: number;
  /** Statements of one code block or comment have the same number. */
  block: number;
  code: string;
  defines: string[];
  uses: string[];
  /** The module that it imports, as written. */
  imports?: string;
  /** The result that the document promises, and the expression whose value that is. */
  promise?: { text: string; expression?: string };
  /** Why it is not run. */
  sketch?: string;
  /** The text beside it limits it to another version or setting. It is run, but can't be wrong. */
  isDisclaimed?: boolean;
}

/** Statements that share their variables: a whole document's, or one doc comment's. */
export interface Session {
  language: "javascript" | "python";
  path: string;
  statements: Statement[];
  /** For a doc comment, the definition that it describes, or "" for its file. */
  describes?: string;
}

const DISCLAIMERS = [
  /\b(previously|formerly|used to|no longer|deprecated|prior to|python ?2|not (yet )?implemented)\b/i,
  /\b(old|older|earlier|previous|future) (versions?|releases?|behaviou?r)\b|^[^\w\n\r]*(before|bad|old|v\d[\w.]{0,40})[^\w\n\r]*$/im,
  /\b(windows|platform|browsers?|locale|time ?zone|environment|installed)\b/i,
  /\b(wrong|incorrect|hypothetical|imagine|would (return|be|give)|suppose|assum(e|es|ing))\b/i,
  // A comment that sets a scene which the code does not.
  /^(\/\/|#)\s*(on|if|when|given|after|once|under|later)\b/im,
];

/** Whether text beside an example says that it may not hold today, or on this machine. */
export const disclaims = (text: string): boolean => DISCLAIMERS.some((sign) => sign.test(text));

/** The names that code reads, without members and the insides of strings. */
export const namesIn = (code: string): string[] => [
  ...new Set(
    code.replace(/(?<!f)"[^"\n]*"|(?<!f)'[^'\n]*'|\.\.\./g, " ").match(/(?<![\w$.])[A-Za-z_$][\w$]*/g),
  ),
];
