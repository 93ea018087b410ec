/** A cluster and who we are to it. Paths are absolute. */
export interface Target {
  /** Origin and path prefix, without a trailing slash or a password. */
  readonly server: string;
  readonly namespace: string;
  /** It was found through the Pod's service account, and `namespace` is the Pod's. */
  readonly inPod?: true;
  /** Absent: the machine's authorities. */
  readonly authority?: Pem;
  /** The name to expect in the server's certificate, if not the URL's. */
  readonly serverName?: string;
  readonly insecure: boolean;
  readonly proxy?: URL;
  readonly disableCompression?: boolean;
  /** The cluster's `client.authentication.k8s.io/exec` extension, which only exec plugins understand. */
  readonly pluginConfig?: unknown;
  readonly user: User;
}

/** PEM text, given in place or in a file. The text wins. */
export interface Pem {
  /** The kubeconfig field, for messages. */
  readonly field: string;
  readonly text?: string;
  readonly file?: string;
}

export interface User {
  readonly token?: string;
  readonly tokenFile?: string;
  /** `name:password`. */
  readonly basic?: string;
  readonly certificate?: Pem;
  readonly key?: Pem;
  readonly exec?: ExecPlugin;
  readonly oidc?: OidcProvider;
  /** `Impersonate-*` headers. */
  readonly impersonation?: Readonly<Record<string, string[]>>;
}

/** An `oidc` auth-provider. */
export interface OidcProvider {
  /** The kubeconfig and the name of the user that hold it. */
  readonly file: string;
  readonly user: string;
  readonly issuer?: string;
  readonly authority?: Pem;
  readonly clientId?: string;
  readonly clientSecret?: string;
  readonly tokens: OidcTokens;
}

export interface OidcTokens {
  readonly idToken?: string;
  readonly refreshToken?: string;
}

export interface ExecPlugin {
  readonly apiVersion: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly interactiveMode: string;
  readonly provideClusterInfo: boolean;
  readonly installHint?: string;
}
