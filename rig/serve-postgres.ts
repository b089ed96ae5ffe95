// Prints the URL of a throwaway PostgreSQL, and keeps it running until this process is ended.
import { startCluster } from './postgres.ts'

const { port } = await startCluster()
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit())
console.log(`postgres://postgres@127.0.0.1:${port}/postgres`)
setInterval(() => {}, 60_000)
