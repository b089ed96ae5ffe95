import type { Notes } from '../../../client/src/claude/hooks.ts'

const fs = process.getBuiltinModule('node:fs')
const { join } = process.getBuiltinModule('node:path')

/** Each hook is a process of its own, so a conversation's notes are files: one each, as hooks run at once. */
export function fileNotes(sessionId: string): Notes {
  const state =
    process.env.XDG_STATE_HOME || join(process.getBuiltinModule('node:os').homedir(), '.local/state')
  const folder = join(state, 'yesonce', `claude-${encodeURIComponent(sessionId)}`)
  const fileOf = (name: string): string => join(folder, encodeURIComponent(name))
  return {
    get: (name) => (fs.existsSync(fileOf(name)) ? fs.readFileSync(fileOf(name), 'utf8') : undefined),
    set(name, value): void {
      const draft = fileOf(`draft-${process.pid}`)
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
      fs.writeFileSync(draft, value)
      fs.renameSync(draft, fileOf(name))
    },
    delete: (name) => fs.unlinkSync(fileOf(name)),
    clear: () => fs.rmSync(folder, { recursive: true, force: true }),
  }
}
