const SENDABLE = /^[\w.:/@%~-]{1,200}$/

/** A key that no other attempt has. */
export function freshKey(): string {
  return crypto.randomUUID()
}

/** The key of one tool call within a run or thread: the same on every replay. */
export function callKey(scope: string, callId: string): string {
  return `${encodeURIComponent(scope)}/${encodeURIComponent(callId)}`
}

/** Any text as a value that fits the `Idempotency-Key` header. */
export async function headerKey(key: string): Promise<string> {
  if (SENDABLE.test(key)) return key
  const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(key))
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, '0')).join('')
}
