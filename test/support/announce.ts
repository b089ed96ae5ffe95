/** Says what this run leaves out. In CI nothing may be left out. */
export default function announce() {
  if (process.env.YESONCE_TEST_POSTGRES) return
  const notice =
    'SKIPPED: every PostgreSQL test. Set YESONCE_TEST_POSTGRES=postgres://USER@HOST:PORT/postgres to run them.'
  if (process.env.CI === 'true') throw new Error(notice)
  const warn = () => console.warn(`\n${'!'.repeat(notice.length)}\n${notice}\n${'!'.repeat(notice.length)}\n`)
  warn()
  return warn
}
