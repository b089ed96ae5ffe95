// Plain JavaScript, as it runs before anything is installed. Installing builds too.
import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0
const isInstalled = changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json')

console.log(
  isInstalled
    ? 'Building.'
    : 'Installing, this once. Where SQLite must be compiled, that takes about two minutes.',
)
const command = isInstalled
  ? 'npm run --silent build'
  : 'npm ci --include=dev --no-audit --no-fund --loglevel=error'
process.exitCode = spawnSync(command, { shell: true, stdio: 'inherit' }).status ?? 1
