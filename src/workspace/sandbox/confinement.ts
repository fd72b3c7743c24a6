import type { Grants } from "../../records/grants.ts";
import type { ProcessResult, ProcessSpec } from "../process.ts";

/** What one command may see and change. All paths are absolute. */
export interface Confinement {
  /** The workspace's files. Writable. */
  workspace: string;
  /** The user's own checkout, whose real files a command never sees. */
  origin: string;
  writable: string[];
  readable: string[];
  /** Folders that a command may write to, with every write thrown away afterwards. Needs `overlays`. */
  disposable: { source: string; target: string }[];
  grants: Grants;
}

export interface Sandbox {
  /** Its name and version, for receipts. */
  name: string;
  /** The workspace appears at the checkout's own path, so that editable installs and links resolve to it. */
  standsInForOrigin: boolean;
  overlays: boolean;
  /** Each command has a loopback of its own, so that fixed ports don't clash. */
  privateLoopback: boolean;
  /** `spec` is as the command sees it. A project chooses parts of it, so none may take effect outside. */
  run(spec: ProcessSpec, confinement: Confinement): Promise<ProcessResult>;
}
