import type { Gateway, Service } from '../gateway/gateway.ts'

export async function startServices(_gateway: Gateway): Promise<Service[]> {
  return []
}
