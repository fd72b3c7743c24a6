import { type AuditRecord, OUTPUT } from "../../records/audit.ts";
import { fingerprint } from "../../records/hash.ts";

/** One commit's output folder, laid out apart. */
export interface Copy {
  folder: string;
  record: AuditRecord;
}

const requirementsOf = (record?: AuditRecord): string | undefined =>
  record?.specified?.id ?? record?.artifacts[OUTPUT.requirements];

export const haveSameRequirements = (one: AuditRecord, other?: AuditRecord): boolean =>
  requirementsOf(one) === requirementsOf(other);

/** Artifacts go together, so they come whole from the host, unless only the guest has written requirements, or anything. */
export function authorOf(host: Copy, guest: Copy, base: AuditRecord | undefined): Copy {
  const specifier = [host, guest].find(
    ({ record }) => requirementsOf(record) && !haveSameRequirements(record, base),
  );
  const isHostIdle = fingerprint(host.record.artifacts) === fingerprint(base?.artifacts ?? {});
  return specifier ?? (isHostIdle ? guest : host);
}
