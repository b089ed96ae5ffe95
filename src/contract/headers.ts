/** On each successful answer of the REST API, so that another server's 200 is not taken for a decision made. */
export const GATEWAY_HEADER = 'x-yesonce'
