// Imports point down this list only, and folders on one line never import each other.
const layers = [
  ["cli"],
  ["mcp", "web", "fleet"],
  ["app"],
  ["bench"],
  ["audit", "develop"],
  ["report"],
  ["engine"],
  ["agents"],
  ["proof"],
  ["survey"],
  ["runners"],
  ["workspace"],
  ["records"],
];

const directionRules = layers.flatMap((layer, depth) =>
  layer.map((folder) => ({
    name: `${folder}-imports-only-lower-layers`,
    severity: "error",
    from: { path: `^src/${folder}/` },
    to: { path: "^src/", pathNot: `^src/(${[folder, ...layers.slice(depth + 1).flat()].join("|")})/` },
  })),
);

module.exports = {
  forbidden: [
    ...directionRules,
    {
      name: "every-folder-has-a-layer",
      severity: "error",
      from: { path: "^src/", pathNot: `^src/(${layers.flat().join("|")})/` },
      to: {},
    },
    { name: "no-cycles", severity: "error", from: { path: "^src/" }, to: { circular: true } },
    {
      name: "one-module-spawns-processes",
      severity: "error",
      from: { path: "^src/.*\\.ts$", pathNot: "^src/workspace/process\\.ts$" },
      to: { path: "^(node:)?child_process$" },
    },
    {
      name: "only-the-fleet-needs-its-queue",
      severity: "error",
      from: { path: "^src/", pathNot: "^src/(fleet/|cli/fleet\\.ts$)" },
      to: { path: "^src/fleet/|/(bullmq|ioredis)/" },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
