"use client";

import { useEffect, useLayoutEffect, useState, type ReactElement } from "react";
import { matchRoute, ROUTES } from "@/protocol/routes";
import { loadFonts } from "@/ui/appearance";
import { isWide, useIsWide } from "@/ui/device";
import { Menu } from "@/ui/menu-button";
import { useLocation, registerOverlay } from "@/client/routing/navigation";
import { createLazyComponent, createLazyModule } from "@/ui/lazy-loading";
import { SheetHost } from "@/ui/sheet-host";
import { BannerContext } from "../layout/title-bar";
import { Toasts } from "../layout/toasts";
import { canStartSwipe, SWIPE_THRESHOLD_PX, useDrag } from "@/ui/use-drag";
import { loadUploadModule } from "@/client/actions/attach-files";
import { ComposerNotices, DraftFiles } from "../composer/composer";
import { openDrawer, useDrawer } from "@/client/stores/drawer-store";
import { startTemporaryConversationCleanup } from "@/client/actions/temporary-conversation";
import { usePicker } from "@/client/stores/model-picker-store";
import { restoreLocation } from "@/client/sync/saved-location";
import { CommandPalette, runShortcut } from "./shortcuts";
import { InitialDataContext, type InitialData } from "@/client/stores/initial-data";
import { acknowledgePendingApprovals } from "@/client/sync/acknowledge-approvals";
import { ChatPage, MessageList } from "./chat-page";
import { startLiveSync } from "@/client/sync/live-sync";
import { parseConversationId } from "@/client/routing/routes";
import styles from "./shell.module.css";
import { startClient, waitForPersistedState } from "@/client/sync/start-client";
import { OverlayRegistryContext } from "@/ui/use-close-on-back";
import { trackVisualViewport } from "@/ui/viewport";
import { useWorkspace } from "@/client/stores/workspace-store";
import { confirmTemporaryDeletion } from "./confirm-temporary-deletion";

const offlineModule = createLazyModule(() => import("@/client/sync/offline-support"));
const Sidebar = createLazyComponent(() => import("./sidebar"));
const Drawer = createLazyComponent(() => import("./drawer"));
const ModelPicker = createLazyComponent(() => import("../models/model-picker"));
const UsagePage = createLazyComponent(() => import("../usage/usage-page"));
const ProjectPage = createLazyComponent(() => import("../projects/project-page"));
const XrayPage = createLazyComponent(() => import("../xray/xray-page"));
const ApprovalBanner = createLazyComponent(() => import("../xray/approval-banner"));
const SettingsPage = createLazyComponent(() => import("../settings/settings-page"));

// Delay before preloading, so that the composer is responsive immediately after startup.
const PRELOAD_DELAY_MS = 200;

// Preloaded before hydration, so that a conversation opened by URL does not wait for the `MessageList` chunk
// afterwards.
if (typeof location !== "undefined" && parseConversationId(location.pathname)) void MessageList.preload();

/**
 * Renders the drawer and the model picker. Their chunks are preloaded after `MessageList`, which sending a prompt needs
 * first.
 */
function Overlays() {
  const isWideViewport = useIsWide();
  const [isPreloadEnabled, setIsPreloadEnabled] = useState(false);
  const hasDrawer = useDrawer(({ isOpen }) => isPreloadEnabled || isOpen);
  const hasPicker = usePicker(({ request }) => isPreloadEnabled || request !== null);
  useEffect(() => {
    const timer = setTimeout(
      () => void MessageList.preload().then(() => setTimeout(setIsPreloadEnabled, PRELOAD_DELAY_MS, true)),
      PRELOAD_DELAY_MS,
    );
    return () => clearTimeout(timer);
  }, []);
  useEffect(() => {
    // Preloads these chunks so that they are available if the connection is lost later.
    if (isPreloadEnabled)
      setTimeout(() => {
        for (const { preload } of [Menu, CommandPalette, ComposerNotices, DraftFiles]) void preload();
        void loadUploadModule();
      }, 10 * PRELOAD_DELAY_MS);
  }, [isPreloadEnabled]);
  return (
    <>
      {hasDrawer && !isWideViewport && <Drawer />}
      {hasPicker && <ModelPicker />}
    </>
  );
}

function renderPage(path: string): ReactElement {
  const route = matchRoute(path);
  switch (route?.pattern) {
    case ROUTES.settings.pattern:
      return <SettingsPage />;
    case ROUTES.usage.pattern:
      return <UsagePage />;
    case ROUTES.xray.pattern:
      return <XrayPage selection={route.selection} />;
    case ROUTES.project.pattern:
      return <ProjectPage key={route.id} id={route.id} />;
    case ROUTES.conversation.pattern:
      return <ChatPage conversationId={route.id} />;
    case ROUTES.home.pattern:
    case ROUTES.signIn.pattern:
    case undefined:
      return <ChatPage conversationId={null} />;
  }
}

/** Renders the approval banner on every page except X-ray, which lists the pending requests itself. */
function Banner() {
  const hasPendingApprovals = useWorkspace().holds.length > 0;
  const isXrayOpen = useLocation(({ path }) => ROUTES.xray.match(path ?? "") !== undefined);
  return hasPendingApprovals && !isXrayOpen && <ApprovalBanner />;
}

function SidebarColumn() {
  return <div className={styles.sidebarColumn}>{useIsWide() && <Sidebar />}</div>;
}

export function Shell({ initialData }: { initialData: InitialData }) {
  startClient(initialData);
  const path = useLocation((state) => state.path ?? initialData.path);
  const drawerSwipeHandlers = useDrag({
    axis: "x",
    // On a message with branches, a swipe switches branches instead of opening the drawer.
    canStart: (event) =>
      canStartSwipe(event) && !(event.target instanceof Element && event.target.closest("[data-has-branches]")),
    onEnd: (distancePx) => distancePx > SWIPE_THRESHOLD_PX && !isWide() && openDrawer(),
  });
  useLayoutEffect(trackVisualViewport, []);
  useEffect(() => {
    startLiveSync();
    restoreLocation();
    acknowledgePendingApprovals();
    // Loads immediately if a service worker has cached the chunk. On a first visit it is delayed, to leave bandwidth
    // for other requests.
    setTimeout(
      () => void offlineModule.preload().then(({ startOfflineSupport }) => startOfflineSupport()),
      navigator.serviceWorker?.controller ? 0 : 5 * PRELOAD_DELAY_MS,
    );
    loadFonts();
    addEventListener("keydown", runShortcut);
    void waitForPersistedState().then(() => {
      startTemporaryConversationCleanup(confirmTemporaryDeletion);
      document.documentElement.dataset.ready = "true";
    });
  }, []);

  return (
    <InitialDataContext value={initialData}>
      <OverlayRegistryContext value={registerOverlay}>
        <div className={`visual-viewport ${styles.shell}`}>
          <SidebarColumn />
          <main className={styles.main} {...drawerSwipeHandlers}>
            <BannerContext value={<Banner />}>{renderPage(path)}</BannerContext>
          </main>
        </div>
        <Overlays />
        <SheetHost />
        <Toasts />
      </OverlayRegistryContext>
    </InitialDataContext>
  );
}
