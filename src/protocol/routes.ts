/** Defines a page without parameters. */
const defineStaticRoute = <Pattern extends string>(pattern: Pattern) => ({
  pattern,
  build: (): string => pattern,
  match: (path: string) => (path === pattern ? { pattern } : undefined),
});

/** Defines a page at `prefix` followed by an id. `parseId` converts the rest of the path, or rejects it. */
function defineIdRoute<Prefix extends string>(
  prefix: Prefix,
  parseId = (pathSuffix: string): string | undefined => pathSuffix,
) {
  const pattern = `${prefix}[id]` as const;
  return {
    pattern,
    build: (id: string) => prefix + id,
    match(path: string) {
      const id = path.startsWith(prefix) ? parseId(path.slice(prefix.length)) : undefined;
      return id === undefined ? undefined : { pattern, id };
    },
  };
}

/** Defines a page at `prefix` followed by up to four segments, one for each column of the X-ray page. */
function defineSelectionRoute<Prefix extends string>(prefix: Prefix) {
  const pattern = `${prefix}/[[...selection]]` as const;
  return {
    pattern,
    build: (sourceId?: string, threadId?: string, turnId?: string, section?: string) =>
      [prefix, sourceId, threadId, turnId, section].filter(Boolean).join("/"),
    match(path: string) {
      const selection = path
        .split("/")
        .slice(2, 6)
        .filter((segment) => /^[\w-]+$/.test(segment));
      return path.startsWith(prefix) ? { pattern, selection } : undefined;
    },
  };
}

/**
 * Every page of the app. `pattern` is the page's directory under `app/`, `build` returns its path, and `match` returns
 * the parameters of a path, or undefined for another page's path. Parameters are neither encoded nor decoded.
 */
export const ROUTES = {
  home: defineStaticRoute("/"),
  conversation: defineIdRoute("/c/", (rest) => (/^[^/]+$/.test(rest) ? rest.toLowerCase() : undefined)),
  project: defineIdRoute("/p/"),
  xray: defineSelectionRoute("/xray"),
  usage: defineStaticRoute("/usage"),
  settings: defineStaticRoute("/settings"),
  signIn: defineStaticRoute("/login"),
};

/** Returns the pattern and the parameters of the page at `path`, or undefined if there is none. */
export const matchRoute = (path: string) =>
  Object.values(ROUTES)
    .map((route) => route.match(path))
    .find(Boolean);

/** Returns the URL of the sign-in page, which navigates to `returnPath` after sign-in. */
export const buildSignInUrl = (returnPath: string) =>
  ROUTES.signIn.build() + (returnPath.length > 1 ? `?next=${encodeURIComponent(returnPath)}` : "");
