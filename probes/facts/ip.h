/* SPDX-License-Identifier: GPL-2.0-or-later */
/* IP addresses and prefixes, as facts and policies write them. */
#pragma once

#include <netinet/in.h>

#include "probes/facts/fact.h"

#define IP_NO_LENGTH (-1)
#define IPV4_BITS 32
#define IPV6_BITS 128
/* VPNs split the default route in halves or quarters, and 2000::/3 is all of IPv6 in use. */
#define IP_DEFAULT_LENGTH 3
#define IP_SAMPLES 3

/* An address or a prefix, as it was written. */
struct ip_word {
	char s[INET6_ADDRSTRLEN + sizeof("/128")];
};

struct ip {
	int family;
	int length; /* of the prefix, or IP_NO_LENGTH */
	uint8_t bytes[16];
};

/* "10.0.3.7", "10.0.3.7/24" or "fd00::7/64". A GID that maps an IPv4 address gives that. */
bool ip_parse(const char *text, struct ip *ret_ip);
/* `bytes` are in network order. */
struct ip ip_of(int family, const void *bytes, int length);
/* An IPv4 address, where the GID maps one. */
struct ip ip_of_gid(const struct in6_addr *gid);
struct str ip_text(const struct ip *ip);
struct str ip_bare_text(const struct ip *ip);

static inline int ip_bits(const struct ip *ip)
{
	return ip->family == AF_INET ? IPV4_BITS : IPV6_BITS;
}

static inline size_t ip_size(const struct ip *ip)
{
	return ip_bits(ip) / 8;
}

/* The lengths play no part. */
bool ip_same_address(const struct ip *a, const struct ip *b);
bool ip_equal(const struct ip *a, const struct ip *b);
/* With the bits after the prefix cleared. */
struct ip ip_network(const struct ip *ip);
/* A prefix without a length holds only its own address. */
bool ip_holds(const struct ip *prefix, const struct ip *address);
/* Likewise, and never true of a lone address, which is a peer and no network. */
bool ip_is_network_of(const struct ip *prefix, const struct ip *address);
/* Whether it holds all of `inner`. */
bool ip_covers(const struct ip *outer, const struct ip *inner);
/* Whether it is a default route's prefix, or one of the parts of that. */
bool ip_is_default(const struct ip *prefix);
/* Addresses that stand for a prefix: at its start, its middle and its end. Returns how many. */
size_t ip_samples(const struct ip *prefix, struct ip ret_samples[IP_SAMPLES]);
/* In 169.254.0.0/16 or fe80::/10. */
bool ip_is_link_local(const struct ip *ip);

/* Takes the next one from a list with spaces between, and moves `*list` past it. */
bool ip_next(const char **list, struct ip *ret_ip);
/* Adds an address that is not listed yet, if there is room for the whole of it. */
void ip_list_add(struct sentence *list, const struct ip *ip);
/* With that same length. */
bool ip_list_has(const char *list, const struct ip *ip);
bool ip_list_covers(const char *list, const struct ip *prefix);
/* The entry for an address, whatever its length. */
bool ip_list_find(const char *list, const char *address, struct ip *ret_entry);
