import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { parse } from 'yaml'
import { yesonce } from '../support/cli.ts'
import { newFolder } from '../support/mcp-servers.ts'

/** A temporary folder with these files, in which commands run. */
export function project(files) {
  const folder = newFolder()
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  const at = (name) => join(folder, name)
  const write = (name, content) => {
    mkdirSync(dirname(at(name)), { recursive: true })
    writeFileSync(at(name), typeof content === 'string' ? content : JSON.stringify(content, null, 2))
  }
  for (const [name, content] of Object.entries(files)) write(name, content)
  const read = (name) => readFileSync(at(name), 'utf8')
  return {
    folder,
    at,
    write,
    read,
    config: () => parse(read('yesonce.yaml')),
    run: (args, env = {}) => yesonce(args, { cwd: folder, env }),
  }
}
