interface CacheControl {
  type: "ephemeral";
}

export type WirePart =
  | { type: "text"; text: string; cache_control?: CacheControl }
  | { type: "image_url"; image_url: { url: string } }
  | { type: "file"; file: { filename: string; file_data: string } };

/** The parts of OpenRouter's chat request that this app sends. */
export interface WireChatRequest {
  model: string;
  messages: { role: "system" | "user" | "assistant"; content: string | WirePart[] }[];
  stream: true;
  max_tokens: number;
  temperature?: number;
  reasoning?: { effort: string } | { enabled: true };
  modalities?: string[];
  tools?: { type: "openrouter:web_search"; parameters: { max_uses: number; max_results: number } }[];
  stop_server_tools_when?: { type: string; max_cost_in_dollars: number }[];
  session_id?: string;
  cache_control?: CacheControl;
  provider: {
    data_collection: "allow" | "deny";
    max_price?: { prompt: string; completion: string };
    order?: string[];
    allow_fallbacks?: boolean;
    sort?: "price" | "throughput" | "latency";
  };
  plugins: { id: string; enabled?: boolean; pdf?: { engine: string } }[];
}

export interface OpenRouterOptions {
  baseUrl: string;
  apiKey: string | undefined;
  timeouts?: Partial<Timeouts>;
}

export interface Timeouts {
  connectMs: number;
  /** Maximum time between two data events. Keep-alive comments do not reset it, so a stalled host still times out. */
  idleMs: number;
  /** Timeout of an entire `/models`, `/key` or `/generation` request. */
  metadataMs: number;
}
