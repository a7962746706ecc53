/* The simulated links and clocks of netcore, for C. Times here are the simulation's true time. */

#ifndef C_GAME_NETWORK_H
#define C_GAME_NETWORK_H

#include "wire.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Network Network;

/* Deals the LINKs to the players in turn. Returns NULL, with the reason in `error`, at a bad one.
 */
Network* network_open(const char* const* links, size_t link_count, int players, uint64_t seed,
                      char* error, size_t error_size);
void network_close(Network* network);

void network_advance(Network* network, int64_t true_us);
/* What a player's clock shows now; the server's for player -1. Each has its offset and drift. */
int64_t network_clock(const Network* network, int player);

/* `direction` is SYNCSCOPE_UP or SYNCSCOPE_DOWN. The datagram enters its link after `hold_us`. */
void network_send(Network* network, int player, uint32_t direction, const Stream* datagram,
                  int64_t hold_us);
bool network_receive(Network* network, int player, uint32_t direction, Stream* datagram);
/* When a link next has a datagram, or INT64_MAX. */
int64_t network_next(const Network* network, int player, uint32_t direction);

#ifdef __cplusplus
}
#endif

#endif
