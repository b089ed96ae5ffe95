import { randomFillSync } from 'node:crypto'

const pool = Buffer.alloc(8192)
let used = pool.length

/** Secure random bytes as text, drawn from a pool: a call to the generator costs more than a hash. */
export function randomText(bytes: number, encoding: 'hex' | 'base64url' = 'base64url'): string {
  if (used + bytes > pool.length) {
    randomFillSync(pool)
    used = 0
  }
  used += bytes
  return pool.toString(encoding, used - bytes, used)
}
