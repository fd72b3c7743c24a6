/** A file's text, inlined by the build: prompts, and scripts that run inside the sandbox. */
declare module "*?raw" {
  const text: string;
  export default text;
}

/** An entry point and all that it imports, built for a browser. */
declare module "*?bundle" {
  export const script: string;
  export const style: string;
}

/** Where the build puts an entry point that runs as a thread. */
declare module "*?thread" {
  const place: URL;
  export default place;
}

declare module "*.css";
