import { randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { badInput, fromNewerVersion } from "../records/failure.ts";
import { placeInside } from "../workspace/files.ts";

const STORE_FORMAT = 1;

const Envelope = z.object({ format: z.int(), data: z.unknown().optional() });

/**
 * Immutable JSON files. A file is linked into place whole, and only if its name is free, so the first writer
 * wins and every other one reads the winner. No process ever needs a lock to store something.
 */
export class Store {
  /** A command may make several passes, and every area asks the same ledgers again. */
  private readonly known = new Map<string, { schema: z.ZodType; value: unknown }>();

  constructor(readonly folder: string) {}

  /** Files never change, so each is read once. All callers get the same value, and must leave it as it is. */
  read<T>(name: string, schema: z.ZodType<T>): T | undefined {
    const known = this.known.get(name);
    if (known?.schema === schema) return known.value as T;
    const value = this.load(name, schema);
    if (value !== undefined) this.known.set(name, { schema, value });
    return value;
  }

  private load<T>(name: string, schema: z.ZodType<T>): T | undefined {
    const path = this.pathOf(name);
    if (!existsSync(path)) return undefined;
    const text = readFileSync(path, "utf8");
    let format = STORE_FORMAT;
    try {
      const envelope = Envelope.parse(JSON.parse(text));
      format = envelope.format;
      if (format <= STORE_FORMAT) return schema.parse(envelope.data);
    } catch {
      throw badInput(`${path} is damaged. Delete it and run the command again; only its own work is redone.`);
    }
    throw fromNewerVersion(path, format);
  }

  /** False if the name was taken. */
  create(name: string, data: unknown): boolean {
    const path = this.pathOf(name);
    const draft = placeInside(this.folder, `drafts/${randomUUID()}`);
    for (const file of [path, draft]) mkdirSync(dirname(file), { recursive: true });
    try {
      writeFileSync(draft, JSON.stringify({ format: STORE_FORMAT, data }), { flush: true });
      linkSync(draft, path);
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
      throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }

  /** Stores a value unless the name has one, and returns the one that stands. */
  settle<T>(name: string, schema: z.ZodType<T>, data: T): T {
    this.create(name, data);
    return this.read(name, schema) as T;
  }

  /** How many names start with this part. */
  count(part: string): number {
    const folder = join(this.folder, part);
    return existsSync(folder) ? readdirSync(folder).length : 0;
  }

  /** A numbered series of records, oldest first. */
  log<T>(name: string, schema: z.ZodType<T>): Log<T> {
    return new Log(this, name, schema);
  }

  private pathOf(name: string): string {
    return placeInside(this.folder, `${name}.json`);
  }
}

export class Log<T> {
  constructor(
    private readonly store: Store,
    private readonly name: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  /** The number of the last record; 0 while there is none. */
  get end(): number {
    return this.numbers().at(-1) ?? 0;
  }

  at(number: number): T | undefined {
    return number === 0 ? undefined : this.store.read(`${this.name}/${number}`, this.schema);
  }

  all(): T[] {
    return this.numbers()
      .map((number) => this.at(number))
      .filter((record) => record !== undefined);
  }

  /** Appends unless someone else did since `end` was read. */
  appendAfter(end: number, record: T): boolean {
    return this.store.create(`${this.name}/${end + 1}`, record);
  }

  append(record: T): void {
    while (!this.appendAfter(this.end, record));
  }

  private numbers(): number[] {
    const folder = join(this.store.folder, this.name);
    const names = existsSync(folder) ? readdirSync(folder) : [];
    return names
      .flatMap((name) => (/^\d+\.json$/.test(name) ? [Number.parseInt(name, 10)] : []))
      .sort((a, b) => a - b);
  }
}
