import { chromiumPath } from '../browser/chromium.ts'

/** Says what this run leaves out. In CI nothing may be left out. */
export default function announce() {
  const notices = [
    !process.env.YESONCE_TEST_POSTGRES &&
      'SKIPPED: every PostgreSQL test. Set YESONCE_TEST_POSTGRES=postgres://USER@HOST:PORT/postgres to run them.',
    !chromiumPath &&
      'SKIPPED: every browser test. Put chromium on PATH, or name it in YESONCE_TEST_CHROMIUM.',
  ].filter(Boolean)
  if (notices.length === 0) return
  if (process.env.CI === 'true') throw new Error(notices.join('\n'))
  const warn = () => console.warn(['', '!'.repeat(100), ...notices, '!'.repeat(100), ''].join('\n'))
  warn()
  return warn
}
