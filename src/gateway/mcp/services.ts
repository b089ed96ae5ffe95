import type { Gateway, Service } from '../gateway.ts'

export async function startServices(_gateway: Gateway): Promise<Service[]> {
  return []
}
