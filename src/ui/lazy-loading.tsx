import { useEffect, type ComponentType, type ReactNode } from "react";
import { create } from "zustand";

const RETRY_DELAY_MS = 2000;

/**
 * Creates a loader that calls `importModule` on first use. Unlike `React.lazy`, it retries a failed import every 2
 * seconds instead of throwing, and renders as soon as the module loads, whereas Suspense keeps its fallback for 300 ms.
 */
export function createLazyModule<Module>(importModule: () => Promise<Module>) {
  const useStore = create<{ loadedModule?: Module }>(() => ({}));
  let loadPromise: Promise<Module> | undefined;
  let hasLoggedError = false;
  const loadWithRetry = (): Promise<Module> =>
    importModule().then(
      (loadedModule) => {
        useStore.setState({ loadedModule });
        return loadedModule;
      },
      (error: unknown) => {
        // The bundler reports a network failure as `ChunkLoadError`. Any other error was thrown by the module itself.
        const isNetworkError = error instanceof Error && error.name === "ChunkLoadError";
        if (!isNetworkError && !hasLoggedError) console.error(error);
        hasLoggedError ||= !isNetworkError;
        return new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS)).then(loadWithRetry);
      },
    );
  const preload = () => (loadPromise ??= loadWithRetry());

  function useModule(shouldLoad = true): Module | undefined {
    useEffect(() => {
      if (shouldLoad) void preload();
    }, [shouldLoad]);
    return useStore((state) => state.loadedModule);
  }
  return { preload, useModule };
}

export function createLazyComponent<Props extends object>(
  importModule: () => Promise<{ default: ComponentType<Props> }>,
  fallback?: ReactNode,
) {
  const { preload, useModule } = createLazyModule(importModule);
  function LazyComponent(props: Props) {
    const Component = useModule()?.default;
    return Component ? <Component {...props} /> : fallback;
  }
  return Object.assign(LazyComponent, { preload });
}
