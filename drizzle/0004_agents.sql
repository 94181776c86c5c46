CREATE TABLE `agent_tokens` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`token_hash` text NOT NULL,
	`daily_cap_usd` real,
	`holding` integer DEFAULT false NOT NULL,
	`created_at` integer NOT NULL,
	`last_used_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `agent_tokens_name_unique` ON `agent_tokens` (`name`);--> statement-breakpoint
CREATE UNIQUE INDEX `agent_tokens_tokenHash_unique` ON `agent_tokens` (`token_hash`);--> statement-breakpoint
CREATE TABLE `held_threads` (
	`thread_id` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `rejections` (
	`fingerprint` text PRIMARY KEY NOT NULL,
	`thread_id` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
DROP INDEX `usage_by_time`;--> statement-breakpoint
ALTER TABLE `generation_usage` ADD `source` text;--> statement-breakpoint
ALTER TABLE `generation_usage` ADD `project` text;--> statement-breakpoint
ALTER TABLE `generation_usage` ADD `budget` text;--> statement-breakpoint
CREATE INDEX `usage_by_budget` ON `generation_usage` (`budget`,`refused`,`created_at`,`reported_cost_usd`,`estimated_cost_usd`,`ended_at`) WHERE budget is not null;--> statement-breakpoint
CREATE INDEX `usage_unbilled` ON `generation_usage` (`created_at`) WHERE reported_cost_usd is null and worst_case_usd is not null;--> statement-breakpoint
CREATE INDEX `usage_by_time` ON `generation_usage` (`refused`,`created_at`,`reported_cost_usd`,`estimated_cost_usd`,`ended_at`,`budget`);--> statement-breakpoint
ALTER TABLE `files` ADD `passing` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `generations` ADD `merged_ids` text;