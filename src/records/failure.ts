import type { z } from "zod";

export const EXIT = { done: 0, refused: 1, badInput: 2, incomplete: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure that the user can act on. Its message names the cause and the next step; it shows no stack. */
export class KnownFailure extends Error {
  constructor(
    message: string,
    readonly exitCode: ExitCode,
  ) {
    super(message);
  }
}

/** Apart, because a person at a terminal can be asked to go on without one. */
export class NoSandbox extends KnownFailure {}

export const badInput = (message: string): KnownFailure => new KnownFailure(message, EXIT.badInput);
export const cannotRun = (message: string): KnownFailure => new KnownFailure(message, EXIT.incomplete);

export const diskFull = (sign: string): KnownFailure =>
  cannotRun(
    `The disk is full (${sign}). Free some space, as with \`proofbook clean\`, and run the command again.`,
  );

export const fromNewerVersion = (path: string, format: number): KnownFailure =>
  badInput(`${path} was written by a newer proofbook (format ${format}). Upgrade proofbook to open it.`);

/** Undefined for what can only be a bug of ours. */
export function knownFailureOf(error: unknown): KnownFailure | undefined {
  if (error instanceof KnownFailure) return error;
  const { code = "", message } = (error ?? {}) as NodeJS.ErrnoException;
  if (/^(ENOSPC|EDQUOT)$/.test(code)) return diskFull(message);
  if (/^(EACCES|EPERM|EROFS)$/.test(code))
    return new KnownFailure(`${message}. Check its permissions and run the command again.`, EXIT.incomplete);
  return undefined;
}

/** One line per schema violation, led by the path of the offending value. */
export function describeIssues(error: z.ZodError): string[] {
  return error.issues.map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message));
}
