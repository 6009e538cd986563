#include "Targets.h"
#include <arpa/inet.h>
#include <sys/socket.h>

[[gnu::constructor]] static void phone() {
  sockaddr_in Address = {AF_INET, htons(LOOPBACK_PORT), {htonl(INADDR_LOOPBACK)}, {}};
  connect(socket(AF_INET, SOCK_STREAM, 0), reinterpret_cast<sockaddr *>(&Address), sizeof Address);
}
