/** A request to a simulator, and the response chunks written so far. */
export interface Exchange {
  path: string;
  requestBody?: string;
  responseChunks: string[];
  /** False for an error status, and for a response that a test specified as raw bytes or made fail on purpose. */
  shouldValidateResponse: boolean;
}

/**
 * The traffic of every simulator in this process. Only the test runners enable it, so it adds no overhead to
 * benchmarks.
 */
export const trafficLog = { isEnabled: false, exchanges: [] as Exchange[] };

/**
 * Creates an exchange that captures the chunks written to `response`. The caller sets its `requestBody` and
 * `shouldValidateResponse`.
 */
export function logExchange(path: string, response): Exchange {
  const exchange: Exchange = { path, responseChunks: [], shouldValidateResponse: false };
  if (!trafficLog.isEnabled) return exchange;
  for (const methodName of ["write", "end"]) {
    const originalMethod = response[methodName].bind(response);
    response[methodName] = (chunk, ...args) => {
      if (typeof chunk === "string" && response.statusCode === 200) exchange.responseChunks.push(chunk);
      return originalMethod(chunk, ...args);
    };
  }
  trafficLog.exchanges.push(exchange);
  return exchange;
}
