import { computeBadgeCount } from "@/protocol/push";
import { HOUR_MS } from "@/protocol/time";
import { ApprovalQueue } from "./agent-proxy/approval-queue";
import { BodyReader } from "./agent-proxy/body-reader";
import { ClientRegistry } from "./agent-proxy/client-registry";
import { InFlightRequestRegistry } from "./agent-proxy/in-flight-request-registry";
import { PromptMeasurer } from "./agent-proxy/prompt-measurement";
import { ProxyRequestHandler } from "./agent-proxy/proxy-request-handler";
import { RequestApprovalService } from "./agent-proxy/request-approval-service";
import { RequestForwarder } from "./agent-proxy/request-forwarder";
import { RequestPricingService } from "./agent-proxy/request-pricing-service";
import { SavedEditStore } from "./agent-proxy/saved-edit-store";
import { SessionlessThreadResolver } from "./agent-proxy/sessionless-thread-resolver";
import { AuthService } from "./auth/auth-service";
import { ModelCatalog } from "./catalog/model-catalog";
import { ModelPreferenceStore } from "./catalog/model-preference-store";
import { ModelSelector } from "./catalog/model-selector";
import { BranchDeletionService } from "./chat/branch-deletion-service";
import { BranchService } from "./chat/branch-service";
import { ComparisonService } from "./chat/comparison-service";
import { ConversationAnnouncer } from "./chat/conversation-announcer";
import { ConversationDeletionService } from "./chat/conversation-deletion-service";
import { ConversationPresenter } from "./chat/conversation-presenter";
import { ConversationPurger } from "./chat/conversation-purger";
import { ConversationUpdateService } from "./chat/conversation-update-service";
import { ForkService } from "./chat/fork-service";
import { PromptPreparer } from "./chat/prompt-preparer";
import { PromptService } from "./chat/prompt-service";
import { RegenerationService } from "./chat/regeneration-service";
import { BranchReader } from "./context/branch-reader";
import { ContextLoader } from "./context/context-loader";
import { ContextService } from "./context/context-service";
import { ConversationStore, type ConversationEvents } from "./conversations/conversation-store";
import { GenerationStore } from "./conversations/generation-store";
import { MessageTree } from "./conversations/message-tree";
import { SummaryStore } from "./conversations/summary-store";
import { ChangeFeed } from "./core/change-feed";
import type { Config } from "./core/config";
import { EventBus } from "./core/event-bus";
import type { AppLogger } from "./core/logger";
import { PeriodicTaskRunner } from "./core/periodic-task-runner";
import { createCheckpointer } from "./db/checkpointer";
import type { Database } from "./db/database";
import { RetryingWriteQueue } from "./db/retrying-write-queue";
import { ConverterPool } from "./files/converter-pool";
import { FileStore } from "./files/file-store";
import { computeExtraFileTokens } from "./files/media-tokens";
import { BackendRegistry } from "./gateway/backend-registry";
import type { GenerationEvents } from "./generations/generation-events";
import { GenerationJobBuilder } from "./generations/generation-job-builder";
import { GenerationPresenter } from "./generations/generation-presenter";
import { GenerationRecovery } from "./generations/generation-recovery";
import { GenerationRegistry } from "./generations/generation-registry";
import { GenerationRunner } from "./generations/generation-runner";
import { GenerationService } from "./generations/generation-service";
import { GenerationStreams } from "./generations/generation-streams";
import { GenerationWriter } from "./generations/generation-writer";
import { ProgressSaver } from "./generations/progress-saver";
import { ResponseConsumer } from "./generations/response-consumer";
import { ImportService } from "./import-export/import-service";
import { MeteredModelClient } from "./model-client/metered-model-client";
import { GenerationNotifier } from "./notifications/generation-notifier";
import { createOllamaBackend } from "./ollama/backend";
import { createOpenRouterBackend } from "./openrouter";
import { JobRunner } from "./processes/job-runner";
import { ProjectStore } from "./projects/project-store";
import { PushService } from "./push/push-service";
import { RecordingService } from "./recordings/recording-service";
import { SearchIndex } from "./search/search-index";
import { SettingsStore } from "./settings/settings-store";
import { AuxiliaryModelClient } from "./summarization/auxiliary-model-client";
import { SummarizationService } from "./summarization/summarization-service";
import { SummaryGenerator } from "./summarization/summary-generator";
import { TitleGenerator } from "./summarization/title-generator";
import { BudgetService } from "./usage/budget-service";
import { CostReconciler } from "./usage/cost-reconciler";
import { KeyUsageReconciler } from "./usage/key-usage-reconciler";
import { Ledger } from "./usage/ledger";
import { RECONCILIATION_INTERVAL_MS } from "./usage/reservation-store";
import type { LedgerEntry } from "./usage/tables";
import { TokenCalibrator } from "./usage/token-calibrator";
import { RequestMeter } from "./model-client/request-meter";
import { UsageReportService } from "./usage/usage-report-service";
import { RecordingQueryService } from "./xray/recording-query-service";
import { ReplayService } from "./xray/replay-service";

const PRUNE_INTERVAL_MS = HOUR_MS;
const SWEEP_INTERVAL_MS = 5 * 60_000;
// A power failure can lose the commits made since the last WAL checkpoint.
const CHECKPOINT_INTERVAL_MS = 5000;
const EXTERNAL_WRITE_POLL_INTERVAL_MS = 2000;

export type App = ReturnType<typeof createApp>;

/** Constructs and wires every service. No background task runs until `start` is called. */
export function createApp(config: Config, db: Database, log: AppLogger, build = "") {
  const changeFeed = new ChangeFeed();
  const conversationEvents = new EventBus<ConversationEvents>(log);
  const generationEvents = new EventBus<GenerationEvents>(log);
  const writeQueue = new RetryingWriteQueue(log);
  const periodicTaskRunner = new PeriodicTaskRunner(log);
  const jobRunner = new JobRunner(config);

  // Storage
  const auth = new AuthService(db);
  const tokens = auth.agentTokenStore;
  const settings = new SettingsStore(db, changeFeed);
  const conversations = new ConversationStore(db, conversationEvents);
  const messageTree = new MessageTree(db);
  const generations = new GenerationStore(db);
  const summaries = new SummaryStore(db, messageTree);
  const searchIndex = new SearchIndex(db);
  const files = new FileStore(db, config.dataDir);
  const converter = new ConverterPool();
  const projects = new ProjectStore({ db, files, changeFeed });
  const recordings = new RecordingService({ config, conversations, changeFeed, log });
  const importService = new ImportService({ config, changeFeed, jobRunner, log });
  const getBadgeCount = (): number =>
    computeBadgeCount(conversations.list({ archived: false }).rows, approvalQueue.list().length);
  const pushService = new PushService({ db, config, sessions: auth.sessionStore, log, getBadgeCount });

  // Models
  const openRouter = createOpenRouterBackend({ baseUrl: config.openRouterUrl, apiKey: config.apiKey });
  const ollama = config.ollamaUrl ? createOllamaBackend(config.ollamaUrl) : undefined;
  const { billing } = openRouter;
  const backends = new BackendRegistry({ cloud: config.apiKey ? openRouter : undefined, local: ollama });
  // OpenRouter lists its models without an API key.
  const modelLists = { cloud: openRouter.modelList, local: ollama?.modelList };
  const catalog = new ModelCatalog({ db, modelLists, changeFeed, log });
  const modelPreferences = new ModelPreferenceStore(db, changeFeed);
  const modelSelector = new ModelSelector({ catalog, modelPreferences, settings, config, backends });

  // Usage and budgets
  const ledger = new Ledger(db);
  const calibration = new TokenCalibrator(ledger);
  const budgetService = new BudgetService({
    ledger,
    settings,
    calibration,
    getExtraFileTokens: (upload) => computeExtraFileTokens(files.load(upload)),
  });
  const usageReportService = new UsageReportService({ db, ledger });
  const onSpend = () => changeFeed.publish(() => ({ type: "spend.changed", budget: budgetService.getStatus() }));
  const onCostChanged = ({ conversationId, generationId }: Pick<LedgerEntry, "conversationId" | "generationId">) => {
    onSpend();
    recordings.publishChange();
    // For a proxied request, `conversationId` is an agent thread id and has no conversation row.
    if (conversations.find(conversationId)) conversations.commit(conversationId, {}, generationId);
  };
  const keyUsageReconciler = new KeyUsageReconciler({ db, config, log, ledger, budgetService, billing, onCostChanged });
  const onCostReconciled = (entry: LedgerEntry) => {
    keyUsageReconciler.allocateUsage();
    onCostChanged(entry);
  };
  const costReconciler = new CostReconciler({ ledger, billing, log, onReconciled: onCostReconciled });
  const meter = new RequestMeter({ ledger, budgetService, costReconciler, catalog, writeQueue, onSpend });
  const modelClient = new MeteredModelClient({ meter, backends, budgetService, calibration, recordings, files });

  // Context
  const branchReader = new BranchReader({ db, messageTree, files, summaries, searchIndex });
  const contextLoader = new ContextLoader({ branchReader, conversations, files, projects, settings, calibration });
  const contextService = new ContextService({ contextLoader, calibration, catalog, modelPreferences });

  // Generations
  const generationRegistry = new GenerationRegistry(messageTree);
  const generationPresenter = new GenerationPresenter({ generations, ledger, catalog });
  const generationWriter = new GenerationWriter({
    generations,
    conversations,
    messageTree,
    searchIndex,
    ledger,
    modelPreferences,
  });
  const progressSaver = new ProgressSaver({ db, generations, generationRegistry, writeQueue });
  const responseConsumer = new ResponseConsumer({ modelClient, generations, messageTree, files, log });
  const generationRunner = new GenerationRunner({
    generationRegistry,
    responseConsumer,
    generationWriter,
    writeQueue,
    generationEvents,
    log,
  });
  const generationRecovery = new GenerationRecovery({
    generations,
    generationRegistry,
    generationWriter,
    generationEvents,
  });
  const jobBuilder = new GenerationJobBuilder({ contextService, budgetService });
  const generationService = new GenerationService({
    conversations,
    messageTree,
    generations,
    generationRegistry,
    jobBuilder,
    generationWriter,
    generationRunner,
  });
  const generationStreams = new GenerationStreams({
    generationRegistry,
    generations,
    generationPresenter,
    conversations,
    messageTree,
    files,
  });

  // Chat
  const presenter = new ConversationPresenter({
    conversations,
    messageTree,
    generations,
    generationPresenter,
    ledger,
    files,
    catalog,
  });
  const promptPreparer = new PromptPreparer({
    modelSelector,
    files,
    projects,
    conversations,
    messageTree,
    searchIndex,
  });
  const promptService = new PromptService({
    modelSelector,
    conversations,
    promptPreparer,
    contextService,
    generationService,
  });
  const comparisonService = new ComparisonService({
    modelSelector,
    catalog,
    conversations,
    messageTree,
    promptPreparer,
    generationService,
    generationWriter,
  });
  const regenerationService = new RegenerationService({
    modelSelector,
    files,
    projects,
    conversations,
    messageTree,
    generations,
    generationService,
  });
  const conversationUpdateService = new ConversationUpdateService({
    conversations,
    messageTree,
    searchIndex,
    projects,
  });
  const purger = new ConversationPurger({ config, db, conversations, messageTree, files, projects, recordings });
  const conversationDeletionService = new ConversationDeletionService({ conversations, generationRegistry, purger });
  const branchService = new BranchService({ conversations, messageTree, generations, generationRegistry });
  const branchDeletionService = new BranchDeletionService({
    conversations,
    messageTree,
    generations,
    generationRegistry,
    files,
    searchIndex,
    recordings,
  });
  const forkService = new ForkService({ db, conversations, messageTree, generations, searchIndex, files, summaries });

  // Event subscribers, which run in the order of subscription
  const announcer = new ConversationAnnouncer({ conversations, messageTree, presenter, changeFeed });
  const notifier = new GenerationNotifier({ pushService, conversations, messageTree, generations, log });
  const auxiliaryModelClient = new AuxiliaryModelClient({ files, budgetService, modelClient });
  const titleGenerator = new TitleGenerator({
    settings,
    modelSelector,
    conversations,
    messageTree,
    searchIndex,
    auxiliaryModelClient,
  });
  const summaryGenerator = new SummaryGenerator({
    settings,
    modelSelector,
    conversations,
    messageTree,
    contextLoader,
    summaries,
    projects,
    auxiliaryModelClient,
  });
  const summarizationService = new SummarizationService({
    messageTree,
    generationRegistry,
    auxiliaryModelClient,
    titleGenerator,
    summaryGenerator,
    log,
  });
  conversationEvents.subscribe("changed", (event) => announcer.announceChange(event.conversationId, event.messageId));
  generationEvents.subscribe("started", (event) => announcer.announceGenerationStart(event));
  generationEvents.subscribe("statusChanged", (event) => progressSaver.handleStatusChange(event));
  generationEvents.subscribe("ended", (event) => announcer.announceChange(event.conversationId, event.generationId));
  generationEvents.subscribe("ended", (event) => notifier.handleGenerationEnd(event));
  generationEvents.subscribe("ended", (event) => summarizationService.handleGenerationEnd(event));

  // Agent proxy and X-ray
  const savedEdits = new SavedEditStore({ db, writeQueue });
  const sessionlessThreads = new SessionlessThreadResolver({ db, writeQueue });
  const approvalQueue = new ApprovalQueue({ db, changeFeed, pushService, writeQueue, savedEdits });
  const inFlightRequests = new InFlightRequestRegistry({ approvalQueue, tokens });
  const measurer = new PromptMeasurer((bytes) => converter.convert("The document", bytes));
  const pricing = new RequestPricingService({ catalog, budgetService, measurer });
  const forwarder = new RequestForwarder({ meter, backends, pricing, apiKey: config.apiKey });
  const bodyReader = new BodyReader({ recordings });
  const approvalService = new RequestApprovalService({ modelSelector, approvalQueue, savedEdits, tokens });
  const proxyRequestHandler = new ProxyRequestHandler({
    approvalService,
    forwarder,
    inFlightRequests,
    recordings,
    sessionlessThreads,
  });
  const clientRegistry = new ClientRegistry({ modelSelector, backends, settings });
  const recordingQueryService = new RecordingQueryService({
    recordings,
    conversations,
    ledger,
    catalog,
    approvalQueue,
    tokens,
    log,
  });
  const replayService = new ReplayService({
    inFlightRequests,
    forwarder,
    recordings,
    recordingQueryService,
    modelSelector,
    ledger,
    savedEdits,
  });

  let dataVersion = db.$client.pragma("data_version", { simple: true });
  const detectExternalWrites = () => {
    const previousDataVersion = dataVersion;
    dataVersion = db.$client.pragma("data_version", { simple: true });
    if (dataVersion === previousDataVersion) return;
    settings.reload();
    changeFeed.publish(() => ({ type: "anything.changed" }));
  };

  return {
    config,
    build,
    db,
    log,
    changeFeed,
    writeQueue,
    jobRunner,
    auth,
    tokens,
    settings,
    conversations,
    messageTree,
    searchIndex,
    files,
    projects,
    recordings,
    importService,
    pushService,
    billing,
    catalog,
    modelPreferences,
    modelSelector,
    ledger,
    budgetService,
    usageReportService,
    generations,
    summaries,
    presenter,
    notifier,
    generationEvents,
    generationRegistry,
    generationService,
    generationStreams,
    promptService,
    regenerationService,
    comparisonService,
    conversationUpdateService,
    conversationDeletionService,
    branchService,
    branchDeletionService,
    forkService,
    savedEdits,
    sessionlessThreads,
    approvalQueue,
    inFlightRequests,
    bodyReader,
    proxyRequestHandler,
    clientRegistry,
    recordingQueryService,
    replayService,

    /**
     * Starts the background tasks. The caller must hold the data directory lock, because every row that is marked as
     * running is treated as orphaned.
     */
    start(): void {
      generationRecovery.failOrphans();
      ledger.closeOrphanedEntries();
      costReconciler.scheduleNextLookup();
      catalog.startPeriodicSync();
      importService.resume();
      periodicTaskRunner.scheduleTask("abandoned uploads", SWEEP_INTERVAL_MS, () =>
        importService.discardAbandonedUpload(),
      );
      periodicTaskRunner.scheduleTask(
        "external write detection",
        EXTERNAL_WRITE_POLL_INTERVAL_MS,
        detectExternalWrites,
      );
      periodicTaskRunner.scheduleTask("key usage reconciliation", RECONCILIATION_INTERVAL_MS, () =>
        keyUsageReconciler.run(),
      );
      periodicTaskRunner.scheduleTask("pruning", PRUNE_INTERVAL_MS, () => recordings.pruneRecordings());
      periodicTaskRunner.scheduleTask("expired edits", PRUNE_INTERVAL_MS, () => savedEdits.deleteExpired());
      periodicTaskRunner.scheduleTask("expired histories", PRUNE_INTERVAL_MS, () => sessionlessThreads.deleteExpired());
      periodicTaskRunner.scheduleTask("revoked tokens", EXTERNAL_WRITE_POLL_INTERVAL_MS, () =>
        inFlightRequests.abortRevokedRequests(),
      );
      periodicTaskRunner.scheduleTask("purge", SWEEP_INTERVAL_MS, () => conversationDeletionService.sweep());
      periodicTaskRunner.scheduleTask("WAL truncation", EXTERNAL_WRITE_POLL_INTERVAL_MS, () =>
        purger.truncateWalIfPending(),
      );
      periodicTaskRunner.scheduleTask("checkpoint", CHECKPOINT_INTERVAL_MS, createCheckpointer(db));
    },

    async stop(gracePeriodMs: number): Promise<void> {
      await Promise.all([generationRecovery.drain(gracePeriodMs), inFlightRequests.drain(gracePeriodMs)]);
      importService.suspend();
      jobRunner.stop();
      await notifier.waitForDeliveries();
      auxiliaryModelClient.stop();
      periodicTaskRunner.stop();
      costReconciler.stop();
      keyUsageReconciler.stop();
      catalog.stop();
      await recordings.workerClient.stop();
    },
  };
}
