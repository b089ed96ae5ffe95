import { every } from '../gateway/background.ts'
import type { Gateway, Service } from '../gateway/gateway.ts'
import { deleteExpiredCredentials } from '../store/identity/credentials.ts'
import { deleteExpiredChallenges } from '../store/identity/passkeys.ts'

export async function startServices(gateway: Gateway): Promise<Service[]> {
  const tidy = (): Promise<void> =>
    gateway.store.write(async (tx) => {
      const db = await tx.sql()
      await deleteExpiredCredentials(db, tx.now)
      await deleteExpiredChallenges(db, tx.now)
    })
  return [every(gateway, 'removal of expired sign-ins', 3_600_000, tidy)]
}
