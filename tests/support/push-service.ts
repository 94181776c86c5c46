import { createECDH, createPublicKey, randomBytes, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { decrypt } from "http_ece";
import { KEEP_ALIVE_OPTIONS } from "../simulator/server-options";

/**
 * Returns the public key in the VAPID `authorization` header if its signature is valid and its `aud` claim equals
 * `audience`, and undefined otherwise.
 */
function getVerifiedVapidKey(authorization, audience) {
  const [, jwtHeader, claims, signature, key] = /^vapid t=([^.]+)\.([^.]+)\.([^,]+), k=(.+)$/.exec(authorization);
  const publicKeyPoint = Buffer.from(key, "base64url");
  const [x, y] = [publicKeyPoint.subarray(1, 33), publicKeyPoint.subarray(33)].map((coordinate) =>
    coordinate.toString("base64url"),
  );
  const publicKey = {
    key: createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } }),
    dsaEncoding: "ieee-p1363",
  };
  const isSigned = verify(
    "sha256",
    Buffer.from(`${jwtHeader}.${claims}`),
    publicKey,
    Buffer.from(signature, "base64url"),
  );
  return isSigned && JSON.parse(Buffer.from(claims, "base64url")).aud === audience ? key : undefined;
}

/** Starts a mock Web Push service with one subscription. It decrypts each message into `receivedMessages`. */
export async function startPushService() {
  const [privateKey, authSecret] = [createECDH("prime256v1"), randomBytes(16)];
  const keys = { p256dh: privateKey.generateKeys("base64url"), auth: authSecret.toString("base64url") };
  const service = { status: 201, receivedMessages: [] };
  const server = createServer(KEEP_ALIVE_OPTIONS, async (request, response) => {
    const message = JSON.parse(decrypt(await buffer(request), { version: "aes128gcm", privateKey, authSecret }));
    service.receivedMessages.push({
      message,
      ...message.notification,
      signerKey: getVerifiedVapidKey(request.headers.authorization, origin),
    });
    response.writeHead(service.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(service, {
    subscription: { endpoint: `${origin}/device`, keys },
    close: () => void server.close(),
  });
}
