#!/usr/bin/env node
// A hook runs before every tool call of a coding agent, so it skips the loading of the other commands.
if (process.argv[2] === 'hook' && !process.argv.includes('--help')) {
  await (await import('./cli/hook/run.ts')).runHook(process.argv.slice(3))
} else {
  await (await import('./cli/program.ts')).runProgram()
}

export {}
