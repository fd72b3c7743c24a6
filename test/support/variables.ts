/** Makes these the whole environment. In place, because `os.homedir()` and the like don't see a new object. */
export function setVariables(variables: NodeJS.ProcessEnv) {
  for (const name of Object.keys({ ...process.env, ...variables })) {
    if (variables[name] === undefined) delete process.env[name];
    else process.env[name] = variables[name];
  }
}
