import { execFile, execFileSync } from 'node:child_process'
import { chownSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { freePort } from './processes.ts'

export interface Cluster {
  port: number
  /** Makes an empty database and returns its URL. */
  createDatabase(name: string): Promise<string>
  /** With no shutdown checkpoint, so that it recovers from its log as after a crash. */
  crashAndRestart(): Promise<void>
  stop(): void
}

/** A PostgreSQL of its own with default settings, from the programs that `pg_config` points to. */
export async function startCluster(env: NodeJS.ProcessEnv = {}): Promise<Cluster> {
  const programs = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim()
  const folder = mkdtempSync(join(tmpdir(), 'yesonce-postgres-'))
  const idOf = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }))
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined
  if (user) chownSync(folder, user.uid, user.gid)
  const port = await freePort()
  const options = { ...user, cwd: folder, env: { ...process.env, ...env, PGDATA: join(folder, 'data') } }
  const run = (program: string, ...args: string[]): Promise<unknown> =>
    promisify(execFile)(join(programs, program), args, options)
  const start = (): Promise<unknown> =>
    run(
      'pg_ctl',
      'start',
      '--wait',
      '--log',
      join(folder, 'log'),
      '-o',
      `-p ${port} -k ${folder} -h 127.0.0.1`,
    )
  const stop = (): void => {
    process.off('exit', stop)
    execFileSync(join(programs, 'pg_ctl'), ['stop', '--mode=immediate'], options)
    rmSync(folder, { recursive: true })
  }

  await run('initdb', '--auth=trust', '--username=postgres', '--encoding=UTF8', '--no-sync')
  await start()
  process.once('exit', stop)
  return {
    port,
    async createDatabase(name) {
      await run('createdb', '--host=127.0.0.1', `--port=${port}`, '--username=postgres', name)
      return `postgres://postgres@127.0.0.1:${port}/${name}`
    },
    async crashAndRestart() {
      await run('pg_ctl', 'stop', '--mode=immediate')
      await start()
    },
    stop,
  }
}
