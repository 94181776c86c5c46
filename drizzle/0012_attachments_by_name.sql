PRAGMA foreign_keys=OFF;--> statement-breakpoint
CREATE TABLE `__new_message_files` (
	`message_id` text NOT NULL,
	`file_id` text NOT NULL,
	`name` text NOT NULL,
	PRIMARY KEY(`message_id`, `file_id`, `name`),
	FOREIGN KEY (`message_id`) REFERENCES `messages`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`file_id`) REFERENCES `files`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
INSERT INTO `__new_message_files`("message_id", "file_id", "name") SELECT "message_id", "file_id", "name" FROM `message_files` ORDER BY rowid;--> statement-breakpoint
DROP TABLE `message_files`;--> statement-breakpoint
ALTER TABLE `__new_message_files` RENAME TO `message_files`;--> statement-breakpoint
PRAGMA foreign_keys=ON;--> statement-breakpoint
CREATE INDEX `message_files_by_file` ON `message_files` (`file_id`);--> statement-breakpoint
CREATE TABLE `__new_project_files` (
	`project_id` text NOT NULL,
	`file_id` text NOT NULL,
	`name` text NOT NULL,
	PRIMARY KEY(`project_id`, `file_id`, `name`),
	FOREIGN KEY (`project_id`) REFERENCES `projects`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`file_id`) REFERENCES `files`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
INSERT INTO `__new_project_files`("project_id", "file_id", "name") SELECT "project_id", "file_id", "name" FROM `project_files` ORDER BY rowid;--> statement-breakpoint
DROP TABLE `project_files`;--> statement-breakpoint
ALTER TABLE `__new_project_files` RENAME TO `project_files`;--> statement-breakpoint
CREATE INDEX `project_files_by_file` ON `project_files` (`file_id`);