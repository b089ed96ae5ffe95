import type { Json } from '../../contract/json.ts'

/** A JSON-RPC error. `status` is the HTTP status, which is 200 unless the request was turned away unread. */
export class RpcError extends Error {
  readonly code: number
  readonly status: number
  readonly data: Json | undefined

  constructor(code: number, message: string, status = 200, data?: Json) {
    super(message)
    this.code = code
    this.status = status
    this.data = data
  }

  get json(): string {
    return JSON.stringify({ code: this.code, message: this.message, data: this.data })
  }
}
