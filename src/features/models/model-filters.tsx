import { useMemo } from "react";
import type { ModelDefinition } from "@/protocol/models";
import { SegmentedControl } from "@/ui/segmented-control";
import { Toggle } from "@/ui/buttons";
import { getProviderName, type ModelFilters } from "./model-listing";
import styles from "./model-picker.module.css";

interface FilterProps {
  filters: ModelFilters;
  onChange: (changes: Partial<ModelFilters>) => void;
}

const LARGE_CONTEXT_WINDOW_TOKENS = 128_000;
const BOOLEAN_FILTERS = [
  ["reasoning", "Reasoning"],
  ["vision", "Vision"],
  ["tools", "Tools"],
  ["free", "Free"],
  ["images", "Makes images"],
] as const;
const SORT_OPTIONS = [
  ["newest", "Newest"],
  ["window", "Window"],
  ["price", "Price"],
  ["name", "A to Z"],
] as const;
const CONTEXT_WINDOW_OPTIONS = [
  [0, "Any"],
  [32_000, "32k"],
  [LARGE_CONTEXT_WINDOW_TOKENS, "128k"],
  [200_000, "200k"],
  [1_000_000, "1M"],
] as const;
const MAX_PRICE_OPTIONS = [
  [Infinity, "Any"],
  [0.5, "$0.50"],
  [2, "$2"],
  [5, "$5"],
  [15, "$15"],
] as const;

export function QuickFilters({ filters, onChange }: FilterProps) {
  return (
    <div role="group" aria-label="Filters" className={`row ${styles.toggles}`} data-base-ui-swipe-ignore="x">
      {BOOLEAN_FILTERS.map(([name, label]) => (
        <Toggle key={name} isPressed={filters[name]} onChange={(isEnabled) => onChange({ [name]: isEnabled })}>
          {label}
        </Toggle>
      ))}
      <Toggle
        aria-label="128k window or more"
        isPressed={filters.minWindowTokens >= LARGE_CONTEXT_WINDOW_TOKENS}
        onChange={(isEnabled) => onChange({ minWindowTokens: isEnabled ? LARGE_CONTEXT_WINDOW_TOKENS : 0 })}
      >
        128k+
      </Toggle>
    </div>
  );
}

export function AdvancedFilters({ filters, onChange, models }: FilterProps & { models: ModelDefinition[] }) {
  const providers = useMemo(
    () => [...new Set(models.map(getProviderName))].sort((a, b) => a.localeCompare(b)),
    [models],
  );
  return (
    <div className={`stack scroll-y ${styles.advancedFilters}`}>
      <span className="caption">Sort</span>
      <SegmentedControl
        label="Sort"
        options={SORT_OPTIONS}
        value={filters.sort}
        onChange={(sortOrder) => onChange({ sort: sortOrder })}
      />
      <span className="caption">Window, at least</span>
      <SegmentedControl
        label="Window, at least"
        options={CONTEXT_WINDOW_OPTIONS}
        value={filters.minWindowTokens}
        onChange={(minWindowTokens) => onChange({ minWindowTokens })}
      />
      <span className="caption">Output price per million, at most</span>
      <SegmentedControl
        label="Output price, at most"
        options={MAX_PRICE_OPTIONS}
        value={filters.maxPrice}
        onChange={(maxPrice) => onChange({ maxPrice })}
      />
      <span className="caption">Provider</span>
      <select
        aria-label="Provider"
        className="inset field"
        value={filters.provider}
        onChange={(event) => onChange({ provider: event.target.value })}
      >
        <option value="">Every provider</option>
        {providers.map((provider) => (
          <option key={provider}>{provider}</option>
        ))}
      </select>
    </div>
  );
}
