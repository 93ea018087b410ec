import { isDeepStrictEqual } from 'node:util';
import type { Surroundings } from './credentials.ts';
import { storedTokens, storeTokens } from './oidc-tokens.ts';
import { fieldsOf, refreshOidc } from './refresh-oidc.ts';
import type { OidcProvider, OidcTokens } from './target.ts';

/** So that a token does not expire on its way. */
const MARGIN_MS = 10_000;

/** The tokens of an `oidc` auth-provider. kubectl shares them through the kubeconfig. */
export class OidcLogin {
  readonly #provider: OidcProvider;
  #tokens: OidcTokens;
  /** What the kubeconfig last held. */
  #stored: OidcTokens;

  constructor(provider: OidcProvider) {
    this.#provider = provider;
    this.#tokens = this.#stored = provider.tokens;
  }

  /** A valid ID token, and when to ask again. */
  async idToken(surroundings: Surroundings): Promise<{ token: string; expiresAt: number }> {
    const stored = storedTokens(this.#provider);
    if (stored && !isDeepStrictEqual(stored, this.#stored)) this.#tokens = this.#stored = stored;
    let token = this.#tokens.idToken ?? '';
    if (expiryOf(token) <= surroundings.clock.now()) {
      const renewed = await refreshOidc(this.#provider, this.#tokens.refreshToken, surroundings);
      this.#tokens = renewed;
      token = renewed.idToken;
      // An issuer that sends a new refresh token may have revoked the old, which would log kubectl out.
      if (renewed.refreshToken !== this.#stored.refreshToken) this.#store();
    }
    return { token, expiresAt: expiryOf(token) };
  }

  #store(): void {
    const { file } = this.#provider;
    try {
      storeTokens(file, this.#stored, this.#tokens);
      this.#stored = storedTokens(this.#provider) ?? this.#stored;
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      process.emitWarning(
        `cannot save the new oidc refresh token in ${JSON.stringify(file)} (${code ?? message}); you may have to log in again`,
      );
    }
  }
}

/** 0 for anything but a JWT that states its expiry. */
function expiryOf(token: string): number {
  const { exp } = fieldsOf(Buffer.from(token.split('.')[1] ?? '', 'base64url'));
  return typeof exp === 'number' ? exp * 1000 - MARGIN_MS : 0;
}
