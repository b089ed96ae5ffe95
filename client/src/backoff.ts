/** Waits longer for each attempt, with jitter, up to `longest` milliseconds. Rejects when aborted. */
export function backOff(attempt: number, longest: number, signal?: AbortSignal): Promise<void> {
  const delay = Math.min(50 * 2 ** attempt, longest) * (0.5 + Math.random() / 2)
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    const abort = (): void => {
      clearTimeout(timer)
      reject(signal?.reason)
    }
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', abort)
      resolve()
    }, delay)
    signal?.addEventListener('abort', abort, { once: true })
  })
}

/** A signal that aborts with `outer`, or after `milliseconds` without a call to `touch`. */
export function watchdog(
  milliseconds: number,
  outer?: AbortSignal,
  reason = 'timed out',
): { signal: AbortSignal; touch(): void; stop(): void } {
  const controller = new AbortController()
  const follow = (): void => controller.abort(outer?.reason)
  let timer: ReturnType<typeof setTimeout> | undefined
  const touch = (): void => {
    clearTimeout(timer)
    timer = setTimeout(() => controller.abort(new Error(reason)), milliseconds)
  }
  outer?.throwIfAborted()
  outer?.addEventListener('abort', follow, { once: true })
  touch()
  const stop = (): void => {
    clearTimeout(timer)
    outer?.removeEventListener('abort', follow)
  }
  return { signal: controller.signal, touch, stop }
}
