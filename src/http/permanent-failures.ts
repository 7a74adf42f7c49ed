/**
 * OpenSSL's verdicts on a certificate as Node and Bun name them, and a server that speaks no TLS.
 * Bun's `UNKNOWN_CERTIFICATE_VERIFICATION_ERROR` is no verdict.
 */
const BAD_TLS =
  /^(?!UNKNOWN_).*(CERT|CRL)|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$|^INVALID_(CA|PURPOSE)$|^PATH_LENGTH_EXCEEDED$|^HOSTNAME_MISMATCH$|^ERR_SSL_WRONG_VERSION_NUMBER$/;
/** Node's permissions, and a dispatcher that is closed, refuses the request or mocks no answer to it. */
const FORBIDDEN =
  /^(ERR_ACCESS_DENIED|UND_ERR_(CLOSED|DESTROYED|INVALID_ARG)|UND_MOCK_ERR_MOCK_NOT_MATCHED)$/;
/** These have no code: Deno's two, Workers' limit for one invocation, and a forward proxy's refusal. */
const FORBIDDEN_TEXT =
  /^Requires net access|invalid peer certificate|^Too many subrequests|^Proxy response \(40[37]\)/i;

/** Whether a request failed for a cause that no retry can mend. */
export function isPermanent(error: unknown): boolean {
  const { cause } = Object(error) as { cause?: unknown };
  // `fetch` wraps an error once, or twice where it takes it for an abort.
  return [error, cause, Object(cause).cause].some((each) => {
    const { code = "", message = "" } = Object(each) as Record<string, string>;
    return BAD_TLS.test(code) || FORBIDDEN.test(code) || FORBIDDEN_TEXT.test(message);
  });
}
