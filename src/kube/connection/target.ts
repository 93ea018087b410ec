/** A cluster and who we are to it. Paths are absolute. */
export interface Target {
  /** Origin and path prefix, without a trailing slash or a password. */
  readonly server: string;
  readonly namespace: string;
  /** It was found through the Pod's service account, and `namespace` is the Pod's. */
  readonly inPod?: true;
  /** Absent: the authorities that Node trusts. */
  readonly authority?: Pem;
  /** The name to expect in the server's certificate, if not the URL's. */
  readonly serverName?: string;
  readonly insecure: boolean;
  readonly proxy?: URL;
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
  /** The `config` of an `oidc` auth-provider. */
  readonly oidc?: Readonly<Record<string, unknown>>;
  /** `Impersonate-*` headers. */
  readonly impersonation?: Readonly<Record<string, string[]>>;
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
