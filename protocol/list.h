/* SPDX-License-Identifier: MIT */
/* A circular, intrusive list. The head is a link that belongs to no item. */
#pragma once

#include <stdbool.h>

#include "protocol/util.h"

struct list {
	struct list *previous, *next;
};

static inline void list_init(struct list *list)
{
	list->previous = list->next = list;
}

static inline bool list_is_empty(const struct list *list)
{
	return list->next == list;
}

/* Also inserts before an item, when given that item's link as the list. */
static inline void list_append(struct list *list, struct list *link)
{
	*link = (struct list){ list->previous, list };
	list->previous->next = link;
	list->previous = link;
}

/* Harmless on a link that is initialised but in no list. */
static inline void list_remove(struct list *link)
{
	link->previous->next = link->next;
	link->next->previous = link->previous;
	list_init(link);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared here. */
#define list_for_each(type, item, list, member)                                                    \
	for (type *item = container_of((list)->next, type, member); &item->member != (list);       \
	     item = container_of(item->member.next, type, member))

/* The body may remove the current item, and no other. */
#define list_for_each_safe(type, item, list, member)                                               \
	for (type *item = container_of((list)->next, type, member), *item##_next;                  \
	     &item->member != (list) &&                                                            \
	     (item##_next = container_of(item->member.next, type, member), true);                  \
	     item = item##_next)
/* NOLINTEND(bugprone-macro-parentheses) */
