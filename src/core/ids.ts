/** Ids sort by time, so an index on them only grows at its end and a period is a range of ids. */
export function firstActionIdAt(time: number): string {
  return `act_${Math.max(0, time).toString(16).padStart(12, '0')}`
}

/** `order` tells apart the actions of one millisecond; `random` is hex. */
export function actionId(time: number, order: number, random: string): string {
  return `${firstActionIdAt(time)}${(order & 0xfff).toString(16).padStart(3, '0')}${random}`
}

export function receiptId(actionId: string): string {
  return actionId.replace('act_', 'rcpt_')
}
