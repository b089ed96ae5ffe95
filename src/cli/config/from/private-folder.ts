import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { SECRETS_FOLDER } from './vault.ts'

/** A new folder beside the configuration that only its owner can read, and that git ignores. */
export class PrivateFolder {
  readonly path: string

  constructor(config: string) {
    this.path = resolve(dirname(config), SECRETS_FOLDER)
    if (existsSync(this.path))
      throw new Error(`${this.path} already exists. Move it away, or name another folder with --config.`)
  }

  create(): void {
    mkdirSync(dirname(this.path), { recursive: true })
    mkdirSync(this.path, { mode: 0o700 })
    // Its own .gitignore holds whatever the project's says.
    this.write('.gitignore', '*\n')
  }

  /** Returns the file's path. */
  write(name: string, content: string | Buffer): string {
    const file = join(this.path, name)
    writeFileSync(file, content, { flag: 'wx', mode: 0o600 })
    return file
  }
}
