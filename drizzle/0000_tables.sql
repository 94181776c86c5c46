CREATE TABLE `known_devices` (
	`token_hash` text PRIMARY KEY NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `owner` (
	`id` integer PRIMARY KEY NOT NULL,
	`password_hash` text NOT NULL,
	`password_set_at` integer NOT NULL,
	`totp_secret` text,
	`totp_last_step` integer DEFAULT 0 NOT NULL,
	CONSTRAINT "one_owner" CHECK(id = 1)
);
--> statement-breakpoint
CREATE TABLE `recovery_codes` (
	`code_hash` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`token_hash` text NOT NULL,
	`user_agent` text NOT NULL,
	`created_at` integer NOT NULL,
	`last_used_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `sessions_tokenHash_unique` ON `sessions` (`token_hash`);--> statement-breakpoint
CREATE TABLE `sign_in_failures` (
	`bucket` text PRIMARY KEY NOT NULL,
	`count` integer NOT NULL,
	`last_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `model_marks` (
	`model_id` text PRIMARY KEY NOT NULL,
	`favorite` integer DEFAULT false NOT NULL,
	`pinned` integer DEFAULT false NOT NULL,
	`allow_data_collection` integer DEFAULT false NOT NULL,
	`last_used_at` integer
);
--> statement-breakpoint
CREATE TABLE `models` (
	`openrouter_model_id` text PRIMARY KEY NOT NULL,
	`definition` text NOT NULL,
	`synced_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `summaries` (
	`message_id` text PRIMARY KEY NOT NULL,
	`conversation_id` text NOT NULL,
	`depth` integer NOT NULL,
	`model_name` text NOT NULL,
	`text` text NOT NULL,
	FOREIGN KEY (`message_id`) REFERENCES `messages`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `summaries_by_depth` ON `summaries` (`conversation_id`,`depth`);--> statement-breakpoint
CREATE TABLE `conversations` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`title` text NOT NULL,
	`titled` integer DEFAULT false NOT NULL,
	`options` text DEFAULT '{}' NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`leaf_id` text,
	`model_id` text,
	`model_name` text,
	`pinned` integer DEFAULT false NOT NULL,
	`archived` integer DEFAULT false NOT NULL,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`deleted_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `conversations_id_unique` ON `conversations` (`id`);--> statement-breakpoint
CREATE INDEX `conversations_by_recency` ON `conversations` (`archived`,`pinned`,`updated_at`,`id`);--> statement-breakpoint
CREATE INDEX `conversations_deleted` ON `conversations` (`deleted_at`) WHERE deleted_at is not null;--> statement-breakpoint
CREATE TABLE `dead_ids` (
	`id` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `messages` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`conversation_id` text NOT NULL,
	`parent_id` text,
	`depth` integer NOT NULL,
	`role` text NOT NULL,
	`tokens` integer NOT NULL,
	`file_tokens` integer DEFAULT 0 NOT NULL,
	`pinned` integer DEFAULT false NOT NULL,
	`tokens_above` integer NOT NULL,
	`created_at` integer NOT NULL,
	`chosen_at` integer NOT NULL,
	`text` text NOT NULL,
	FOREIGN KEY (`conversation_id`) REFERENCES `conversations`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`parent_id`) REFERENCES `messages`(`id`) ON UPDATE no action ON DELETE no action,
	CONSTRAINT "known_role" CHECK(role in ('user', 'assistant'))
);
--> statement-breakpoint
CREATE UNIQUE INDEX `messages_id_unique` ON `messages` (`id`);--> statement-breakpoint
CREATE INDEX `messages_by_parent` ON `messages` (`parent_id`);--> statement-breakpoint
CREATE INDEX `messages_by_depth` ON `messages` (`conversation_id`,`depth`);--> statement-breakpoint
CREATE INDEX `messages_pinned` ON `messages` (`conversation_id`,`depth`) WHERE pinned = 1;--> statement-breakpoint
CREATE TABLE `files` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`media_type` text NOT NULL,
	`bytes` integer NOT NULL,
	`tokens` integer NOT NULL,
	`width` integer,
	`height` integer,
	`created_at` integer NOT NULL,
	`held_until` integer NOT NULL,
	`holds` integer DEFAULT 1 NOT NULL,
	`parsed` integer DEFAULT false NOT NULL,
	`text` text
);
--> statement-breakpoint
CREATE TABLE `message_files` (
	`message_id` text NOT NULL,
	`file_id` text NOT NULL,
	`name` text NOT NULL,
	PRIMARY KEY(`message_id`, `file_id`),
	FOREIGN KEY (`message_id`) REFERENCES `messages`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`file_id`) REFERENCES `files`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `message_files_by_file` ON `message_files` (`file_id`);--> statement-breakpoint
CREATE TABLE `generations` (
	`id` text PRIMARY KEY NOT NULL,
	`conversation_id` text NOT NULL,
	`origin_id` text,
	`status` text NOT NULL,
	`openrouter_model_id` text NOT NULL,
	`model_name` text NOT NULL,
	`provider` text,
	`finish_reason` text,
	`error` text,
	`created_at` integer NOT NULL,
	`first_token_ms` integer,
	`reasoning_ms` integer,
	`duration_ms` integer,
	`citations` text DEFAULT '[]' NOT NULL,
	`notes` text DEFAULT '[]' NOT NULL,
	`reasoning` text DEFAULT '' NOT NULL,
	FOREIGN KEY (`id`) REFERENCES `messages`(`id`) ON UPDATE no action ON DELETE cascade,
	CONSTRAINT "known_status" CHECK(status in ('queued', 'starting', 'streaming', 'completed', 'cancelled', 'failed'))
);
--> statement-breakpoint
CREATE INDEX `generations_running` ON `generations` (`conversation_id`) WHERE status in ('queued', 'starting', 'streaming');--> statement-breakpoint
CREATE TABLE `settings` (
	`name` text PRIMARY KEY NOT NULL,
	`value` text
);
--> statement-breakpoint
CREATE TABLE `generation_usage` (
	`id` integer PRIMARY KEY NOT NULL,
	`generation_id` text NOT NULL,
	`conversation_id` text NOT NULL,
	`purpose` text DEFAULT 'answer' NOT NULL,
	`model_id` text NOT NULL,
	`model_name` text NOT NULL,
	`provider` text,
	`upstream_id` text,
	`served_model_id` text,
	`host` text,
	`prompt_tokens` integer,
	`completion_tokens` integer,
	`reasoning_tokens` integer,
	`cached_tokens` integer,
	`cache_write_tokens` integer,
	`total_tokens` integer,
	`estimated_cost_usd` real,
	`reported_cost_usd` real,
	`cache_savings_usd` real,
	`worst_case_usd` real,
	`estimated_prompt_tokens` integer,
	`refused` integer DEFAULT false NOT NULL,
	`created_at` integer NOT NULL,
	`ended_at` integer,
	`settle_at` integer,
	`settle_attempts` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE INDEX `usage_by_generation` ON `generation_usage` (`generation_id`);--> statement-breakpoint
CREATE INDEX `usage_by_conversation` ON `generation_usage` (`refused`,`conversation_id`,`reported_cost_usd`,`estimated_cost_usd`,`ended_at`);--> statement-breakpoint
CREATE INDEX `usage_by_time` ON `generation_usage` (`refused`,`created_at`,`reported_cost_usd`,`estimated_cost_usd`,`ended_at`);--> statement-breakpoint
CREATE INDEX `usage_by_model` ON `generation_usage` (`refused`,`model_id`,`reported_cost_usd`,`estimated_cost_usd`,`ended_at`,`prompt_tokens`,`completion_tokens`,`cached_tokens`,`cache_savings_usd`);--> statement-breakpoint
CREATE INDEX `usage_to_settle` ON `generation_usage` (`settle_at`) WHERE settle_at is not null;--> statement-breakpoint
CREATE INDEX `usage_open` ON `generation_usage` (`id`) WHERE ended_at is null;