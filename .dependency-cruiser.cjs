const PURE = ['contract', 'core', 'config', 'policy', 'audit']
const USE_CASES = ['gateway', 'identity', 'notify', 'oversight']

/** What each folder of src/ may import, beside itself and the contract. docs/architecture.md says why. */
const ALLOWED = {
  contract: [],
  core: [],
  config: ['core'],
  policy: ['core', 'config'],
  audit: ['core'],
  store: ['core', 'audit'],
  tools: ['core', 'config'],
  gateway: [...PURE, 'store', 'tools'],
  identity: [...PURE, 'store', ...USE_CASES],
  notify: [...PURE, 'store', ...USE_CASES],
  oversight: [...PURE, 'store', ...USE_CASES],
  api: [...PURE, ...USE_CASES],
  cli: [...PURE, ...USE_CASES],
}

module.exports = {
  forbidden: [
    ...Object.entries(ALLOWED).map(([folder, allowed]) => ({
      name: `imports-of-${folder}`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: { path: '^src/[^/]+/', pathNot: `^src/(${[folder, 'contract', ...allowed].join('|')})/` },
    })),
    {
      name: 'only-commands-compose',
      severity: 'error',
      from: { path: '^src/(?!cli/)[^/]+/' },
      to: { path: '^src/[^/]+\\.ts$' },
    },
    {
      name: 'imports-of-web',
      severity: 'error',
      from: { path: '^web/' },
      to: { path: '^src/(?!contract/)' },
    },
    {
      name: 'imports-of-client',
      severity: 'error',
      from: { path: '^client/' },
      to: { path: '^src/', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    tsPreCompilationDeps: true,
    exclude: '\\.test\\.tsx?$|node_modules|/dist/',
  },
}
