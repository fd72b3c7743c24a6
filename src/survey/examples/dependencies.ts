import type { Statement } from "./example.ts";

/** What may change how a library behaves from then on. */
const CONFIGURES =
  /\b(activate|config|set|use|extend|register|locale|plugin|defaults?|enable|disable|init|add\w)\w*\(|^[\w$]+(\.[\w$]+)+ ?=(?!=)/i;

/** What is known of a statement from those before it. */
export interface Standing {
  /** The line of an earlier statement that it may rely on, and that can't be relied on. */
  spoiledBy?: number;
  usesProduct: boolean;
}

/** Follows the names through a session, in one pass. */
export function standingsOf(
  statements: Statement[],
  isUnreliable: (at: number) => boolean,
  importsProduct: (statement: Statement) => boolean,
): Standing[] {
  const names = new Map<string, Standing & { isImport: boolean }>();
  const spoiledBlocks = new Map<number, number>();
  let spoiledAll: number | undefined;
  return statements.map((statement, at) => {
    const { line, block, code, defines, uses, imports } = statement;
    const used = [...uses, "*"].flatMap((name) => names.get(name) ?? []);
    const standing = {
      spoiledBy: spoiledAll ?? spoiledBlocks.get(block) ?? used.find(({ spoiledBy }) => spoiledBy)?.spoiledBy,
      usesProduct: importsProduct(statement) || used.some(({ usesProduct }) => usesProduct),
    };
    const isBroken = isUnreliable(at);
    if (isBroken) {
      spoiledBlocks.set(block, line);
      // It might have changed whatever it was given.
      for (const name of used) if (!name.isImport) name.spoiledBy = line;
      if (CONFIGURES.test(code) && defines.length === 0) spoiledAll = line;
    }
    const spoiledBy = isBroken ? line : imports ? undefined : standing.spoiledBy;
    for (const name of defines) names.set(name, { ...standing, spoiledBy, isImport: imports !== undefined });
    return standing;
  });
}

/** A statement with the least that it needs: its own block up to it, and the definitions that those use. */
export function isolate(statements: Statement[], at: number): Statement[] {
  const needed = new Set<string>();
  const kept: Statement[] = [];
  for (const statement of statements.slice(0, at + 1).reverse()) {
    const { block, defines, uses } = statement;
    const isNeeded = defines.some((name) => name === "*" || needed.has(name));
    if (block !== statements[at]?.block && !isNeeded) continue;
    kept.push(statement);
    for (const name of defines) needed.delete(name);
    for (const name of uses) needed.add(name);
  }
  return kept.reverse();
}

/** More bare calls than this in one block are a catalogue of an API, and no sequence. */
const LONGEST_SEQUENCE = 6;

/**
 * Whether each statement's inputs are plain to see. Unlike doctests, JavaScript examples are not written as one
 * program: a reference goes on using `color` for any colour, long after some block has defined it.
 */
export function standAlone(statements: Statement[]): boolean[] {
  // The block of each name that holds a value, or rests on one. Imports and declarations mean the same anywhere.
  const values = new Map<string, number>();
  let current = { block: Number.NaN, inherits: false, bareCalls: 0 };
  return statements.map(({ block, code, defines, uses, imports, promise }) => {
    if (block !== current.block) current = { block, inherits: values.has("*"), bareCalls: 0 };
    current.inherits ||= uses.some((name) => (values.get(name) ?? block) !== block);
    if (!promise && defines.length === 0) current.bareCalls++;
    const isValue =
      (!imports && !/^(async |function|class)/.test(code)) || uses.some((name) => values.has(name));
    for (const name of defines) {
      if (isValue) values.set(name, block);
      else if (name !== "*") values.delete(name);
    }
    return !current.inherits && current.bareCalls <= LONGEST_SEQUENCE;
  });
}
